// Records draws, and binds their vertex and index buffers.

#include <bit>

#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/commands/render_pass.h"
#include "driver/vulkan/pipeline/graphics_pipeline.h"
#include "driver/vulkan/resources/memory.h"
#include "support/error.h"

namespace lanewise::vulkan {
namespace {

raster::Geometry geometry_of(const GraphicsPipeline& pipeline, const DynamicState& state) {
  if (state.topology > VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN)
    fail("a draw has adjacency or patches, which need other stages");
  return {.topology = static_cast<raster::Topology>(state.topology),
          .polygon_mode = pipeline.polygon_mode,
          .restarts = state.restarts,
          .culls_front = (state.cull_mode & VK_CULL_MODE_FRONT_BIT) != 0,
          .culls_back = (state.cull_mode & VK_CULL_MODE_BACK_BIT) != 0,
          .is_front_clockwise = state.front_face == VK_FRONT_FACE_CLOCKWISE,
          .clamps_depth = pipeline.clamps_depth,
          .has_bias = state.has_bias,
          .bias = state.bias,
          .line_width = state.line_width,
          .viewport = std::bit_cast<raster::Viewport>(state.viewport),
          .scissor = box_of(state.scissor)};
}

// State that has no effect keeps its default, so that it does not cause further variants of the kernel.
raster::FragmentState fragment_state_of(const BoundState& bound, const raster::Geometry& geometry) {
  const DynamicState& dynamic = bound.dynamic;
  raster::FragmentState state = bound.graphics->fragment;
  state.draws_rectangles = geometry.draws_rectangles();
  state.tests_depth = dynamic.tests_depth;
  state.tests_depth_bounds = dynamic.tests_depth_bounds;
  state.writes_depth = dynamic.tests_depth && dynamic.writes_depth;
  if (state.tests_depth) state.depth_comparison = static_cast<Comparison>(dynamic.depth_comparison);
  state.tests_stencil = dynamic.tests_stencil;
  if (state.tests_stencil) state.stencil = dynamic.stencil_ops;
  return state;
}

std::vector<DrawState::Attribute> attributes_of(const BoundState& bound) {
  std::vector<DrawState::Attribute> attributes;
  for (const auto& [location, binding, offset, bytes, instances_for_each] : bound.graphics->attributes) {
    const std::span<std::byte> buffer = bound.vertex_buffers[binding];
    if (buffer.size() < size_t{offset} + bytes) {
      attributes.push_back({location, {buffer.data(), 0}, 0, 0, instances_for_each});
      continue;
    }
    const auto size = static_cast<uint32_t>(std::min<size_t>(buffer.size() - offset, kMaxBufferBytes));
    const uint32_t stride = bound.dynamic.strides[binding];
    const uint32_t count = stride == 0 ? UINT32_MAX : ((size - bytes) / stride) + 1;
    attributes.push_back({location, {buffer.data() + offset, size}, stride, count, instances_for_each});
  }
  return attributes;
}

enum class Indexed : bool { no, yes };

std::shared_ptr<const DrawState> state_of(VkCommandBuffer buffer, Indexed indexed) {
  const BoundState& bound = unwrap(buffer)->bound;
  if (bound.graphics == nullptr) fail("a draw has no pipeline");
  const GraphicsPipeline& pipeline = *bound.graphics;
  const DynamicState& dynamic = bound.dynamic;
  DrawState state{.program = pipeline.program.get(),
                  .push_constants = bound.push_constants,
                  .attributes = attributes_of(bound),
                  .geometry = geometry_of(pipeline, dynamic),
                  .blend_constants = dynamic.blend_constants,
                  .depth_bounds = dynamic.depth_bounds};
  for (size_t face = 0; face < state.stencil.size(); ++face)
    state.stencil[face] = {dynamic.compare_masks[face], dynamic.write_masks[face], dynamic.references[face]};
  if (indexed == Indexed::yes) {
    state.indices = bound.indices;
    state.index_bytes = bound.index_bytes;
  }
  const BoundSets& sets = bound.sets[VK_PIPELINE_BIND_POINT_GRAPHICS];
  for (const Stage stage : kStages) {
    if (dynamic.discards && kStageInfo[stage].is_rasterized) continue;
    state.resources[stage] = sets.resources_at(pipeline.places[stage], unwrap(buffer)->settings);
  }
  if (!dynamic.discards) state.fragment = fragment_state_of(bound, state.geometry);
  return std::make_shared<const DrawState>(std::move(state));
}

template <class Element>
const Element& element_at(const Element* first, size_t index, size_t stride) {
  return *reinterpret_cast<const Element*>(reinterpret_cast<const std::byte*>(first) + (index * stride));
}

// `counts` is null unless the number of draws comes from a buffer too.
void draw_indirect(VkCommandBuffer buffer, Indexed indexed, VkBuffer ranges, VkDeviceSize offset, VkBuffer counts,
                   VkDeviceSize count_offset, uint32_t most, uint32_t stride) {
  const size_t bytes = indexed == Indexed::yes ? sizeof(VkDrawIndexedIndirectCommand) : sizeof(VkDrawIndirectCommand);
  record(buffer, IndirectDrawCommand{state_of(buffer, indexed),
                                     {unwrap(ranges)->address + offset, {bytes, most, 1}, stride},
                                     counts != nullptr ? unwrap(counts)->address + count_offset : nullptr});
}

}  // namespace

void CmdBindVertexBuffers2(VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkBuffer* buffers,
                           const VkDeviceSize* offsets, const VkDeviceSize* sizes, const VkDeviceSize* strides) {
  BoundState& bound = unwrap(buffer)->bound;
  for (uint32_t i = 0; i < count; ++i) {
    std::span<std::byte> bytes;
    if (buffers[i] != nullptr)
      bytes = unwrap(buffers[i])->bytes(offsets[i], sizes != nullptr ? sizes[i] : VK_WHOLE_SIZE);
    bound.vertex_buffers.at(first + i) = bytes;
    if (strides != nullptr) bound.dynamic.strides.at(first + i) = strides[i];
  }
}

void CmdBindVertexBuffers(VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkBuffer* buffers,
                          const VkDeviceSize* offsets) {
  CmdBindVertexBuffers2(buffer, first, count, buffers, offsets, nullptr, nullptr);
}

void CmdBindIndexBuffer(VkCommandBuffer buffer, VkBuffer indices, VkDeviceSize offset, VkIndexType type) {
  BoundState& bound = unwrap(buffer)->bound;
  bound.indices = unwrap(indices)->bytes(offset);
  bound.index_bytes = type == VK_INDEX_TYPE_UINT16 ? sizeof(uint16_t) : sizeof(uint32_t);
}

void CmdDraw(VkCommandBuffer buffer, uint32_t count, uint32_t instances, uint32_t first, uint32_t first_instance) {
  record(buffer, DrawCommand{state_of(buffer, Indexed::no), {count, instances, 0, first, first_instance}});
}

void CmdDrawIndexed(VkCommandBuffer buffer, uint32_t count, uint32_t instances, uint32_t first, int32_t vertex_offset,
                    uint32_t first_instance) {
  const DrawRange range{count, instances, first, static_cast<uint32_t>(vertex_offset), first_instance};
  record(buffer, DrawCommand{state_of(buffer, Indexed::yes), range});
}

void CmdDrawMultiEXT(VkCommandBuffer buffer, uint32_t count, const VkMultiDrawInfoEXT* draws, uint32_t instances,
                     uint32_t first_instance, uint32_t stride) {
  const std::shared_ptr<const DrawState> state = state_of(buffer, Indexed::no);
  for (uint32_t i = 0; i < count; ++i) {
    const auto [first, vertices] = element_at(draws, i, stride);
    record(buffer, DrawCommand{state, {vertices, instances, 0, first, first_instance}, i});
  }
}

void CmdDrawMultiIndexedEXT(VkCommandBuffer buffer, uint32_t count, const VkMultiDrawIndexedInfoEXT* draws,
                            uint32_t instances, uint32_t first_instance, uint32_t stride,
                            const int32_t* shared_offset) {
  const std::shared_ptr<const DrawState> state = state_of(buffer, Indexed::yes);
  for (uint32_t i = 0; i < count; ++i) {
    const VkMultiDrawIndexedInfoEXT& each = element_at(draws, i, stride);
    const auto offset = static_cast<uint32_t>(shared_offset != nullptr ? *shared_offset : each.vertexOffset);
    record(buffer, DrawCommand{state, {each.indexCount, instances, each.firstIndex, offset, first_instance}, i});
  }
}

void CmdDrawIndirect(VkCommandBuffer buffer, VkBuffer commands, VkDeviceSize offset, uint32_t count, uint32_t stride) {
  draw_indirect(buffer, Indexed::no, commands, offset, nullptr, 0, count, stride);
}

void CmdDrawIndexedIndirect(VkCommandBuffer buffer, VkBuffer commands, VkDeviceSize offset, uint32_t count,
                            uint32_t stride) {
  draw_indirect(buffer, Indexed::yes, commands, offset, nullptr, 0, count, stride);
}

void CmdDrawIndirectCount(VkCommandBuffer buffer, VkBuffer commands, VkDeviceSize offset, VkBuffer counts,
                          VkDeviceSize count_offset, uint32_t most, uint32_t stride) {
  draw_indirect(buffer, Indexed::no, commands, offset, counts, count_offset, most, stride);
}

void CmdDrawIndexedIndirectCount(VkCommandBuffer buffer, VkBuffer commands, VkDeviceSize offset, VkBuffer counts,
                                 VkDeviceSize count_offset, uint32_t most, uint32_t stride) {
  draw_indirect(buffer, Indexed::yes, commands, offset, counts, count_offset, most, stride);
}

}  // namespace lanewise::vulkan
