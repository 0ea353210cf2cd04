#include <bit>

#include "driver/vulkan/commands/command_buffer.h"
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

// What does not matter keeps its default, so that it makes no further variant.
raster::FragmentState fragment_state_of(const ExecutionState& execution, const raster::Geometry& geometry) {
  const DynamicState& dynamic = execution.dynamic;
  const auto& attachments = execution.renderer.current().attachments;
  raster::FragmentState state = execution.graphics->fragment;
  state.draws_rectangles = geometry.draws_rectangles();
  state.counts_samples = execution.renderer.counts_samples();
  for (size_t i = 0; i < attachments.size(); ++i) {
    if (attachments[i] == nullptr) continue;
    if (attachments[i]->samples != state.samples)
      fail("a pipeline with {} samples draws to an attachment with {}", state.samples, attachments[i]->samples);
    if (i < state.targets.size()) state.targets[i].format = attachments[i]->format;
  }
  if (const ImageState* depth = attachments[raster::kDepthAttachment]) {
    state.tests_depth = dynamic.tests_depth;
    state.tests_depth_bounds = dynamic.tests_depth_bounds;
    state.writes_depth = state.tests_depth && dynamic.writes_depth;
    if (state.tests_depth) state.depth_comparison = static_cast<Comparison>(dynamic.depth_comparison);
    if (state.tests_depth || state.tests_depth_bounds) state.depth_format = depth->format;
  }
  state.tests_stencil = dynamic.tests_stencil && attachments[raster::kStencilAttachment] != nullptr;
  if (state.tests_stencil) state.stencil = dynamic.stencil_ops;
  return state;
}

void add_vertex_stage(const ExecutionState& state, Bindings::Copies& copies, raster::Draw& draw) {
  const GraphicsPipeline& pipeline = *state.graphics;
  raster::Draw::Stage& stage = draw.vertex;
  stage.resources = state.bindings[VK_PIPELINE_BIND_POINT_GRAPHICS].resources_at(
      pipeline.vertex_places, state.device.physical.settings, copies);
  draw.vertex_kernel = pipeline.program->vertex_kernels().kernel_for(stage.resources);
  stage.streams.resize(raster::kMaxAttributes);
  for (const auto& [location, binding, offset, bytes] : pipeline.attributes) {
    const std::span<std::byte> buffer = state.vertex_buffers[binding];
    if (buffer.size() < size_t{offset} + bytes) continue;
    const auto size = static_cast<uint32_t>(std::min<size_t>(buffer.size() - offset, kMaxBufferBytes));
    const uint32_t stride = state.dynamic.strides[binding];
    stage.streams[location] = {buffer.data() + offset, size};
    draw.constants.strides[location] = stride;
    draw.constants.element_counts[location] = stride == 0 ? UINT32_MAX : ((size - bytes) / stride) + 1;
  }
}

void add_fragment_stage(const ExecutionState& state, Bindings::Copies& copies, raster::Draw& draw) {
  const GraphicsPipeline& pipeline = *state.graphics;
  const DynamicState& dynamic = state.dynamic;
  draw.fragment.resources = state.bindings[VK_PIPELINE_BIND_POINT_GRAPHICS].resources_at(
      pipeline.fragment_places, state.device.physical.settings, copies);
  draw.fragment_kernel = [&pipeline, fixed = fragment_state_of(state, draw.geometry)](
                             raster::PrimitiveSize size, std::span<const Descriptor* const> resources) {
    return pipeline.program->fragment_kernels(fixed, size)->kernel_for(resources);
  };
  draw.samples = pipeline.fragment.samples;
  if (const ImageState* depth = state.renderer.current().attachments[raster::kDepthAttachment])
    draw.depth_format = depth->format;
  draw.constants.blend = dynamic.blend_constants;
  draw.constants.depth_bounds = dynamic.depth_bounds;
  for (size_t face = 0; face < 2; ++face)
    draw.constants.stencil[face] = {dynamic.compare_masks[face], dynamic.write_masks[face], dynamic.references[face]};
}

void draw(ExecutionState& state, const raster::Elements& elements, uint32_t draw_index) {
  if (state.graphics == nullptr) fail("a draw has no pipeline");
  if (elements.count == 0 || elements.instance_count == 0) return;
  const auto copies = std::make_shared<Bindings::Copies>();
  raster::Draw draw{
      .linkage = &state.graphics->program->linkage(),
      .descriptors = copies,
      .push_constants = state.push_constants,
      .elements = elements,
      .geometry = geometry_of(*state.graphics, state.dynamic),
      .constants = {.base_vertex = elements.first, .base_instance = elements.first_instance, .draw_index = draw_index}};
  add_vertex_stage(state, *copies, draw);
  if (!state.dynamic.discards) add_fragment_stage(state, *copies, draw);
  state.renderer.draw(std::move(draw));
}

void draw(ExecutionState& state, const VkDrawIndirectCommand& command, uint32_t draw_index) {
  draw(state, raster::Elements{command.vertexCount, command.firstVertex, command.instanceCount, command.firstInstance},
       draw_index);
}

// It stops at the end of the index buffer.
void draw(ExecutionState& state, const VkDrawIndexedIndirectCommand& command, uint32_t draw_index) {
  const size_t bound = state.indices.size() / state.index_bytes;
  if (command.firstIndex >= bound) return;
  draw(state,
       raster::Elements{static_cast<uint32_t>(std::min<size_t>(command.indexCount, bound - command.firstIndex)),
                        static_cast<uint32_t>(command.vertexOffset), command.instanceCount, command.firstInstance,
                        state.index_bytes, &state.indices[size_t{command.firstIndex} * state.index_bytes]},
       draw_index);
}

void record_draw(VkCommandBuffer buffer, const auto& command, uint32_t draw_index) {
  record(buffer, [=](ExecutionState& state) { draw(state, command, draw_index); });
}

template <class Element>
const Element& element_at(const Element* first, size_t index, size_t stride) {
  return *reinterpret_cast<const Element*>(reinterpret_cast<const std::byte*>(first) + (index * stride));
}

// There may be no buffer for the count.
template <class Command>
void draw_indirect(VkCommandBuffer buffer, VkBuffer commands, VkDeviceSize offset, VkBuffer counts,
                   VkDeviceSize count_offset, uint32_t most, uint32_t stride) {
  record(buffer, [=](ExecutionState& state) {
    const uint32_t count = counts != nullptr ? std::min(unwrap(counts)->read<uint32_t>(count_offset), most) : most;
    for (uint32_t i = 0; i < count; ++i) draw(state, unwrap(commands)->read<Command>(offset + (size_t{i} * stride)), i);
  });
}

}  // namespace

void CmdBindVertexBuffers2(VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkBuffer* buffers,
                           const VkDeviceSize* offsets, const VkDeviceSize* sizes, const VkDeviceSize* strides) {
  for (uint32_t i = 0; i < count; ++i) {
    std::span<std::byte> bytes;
    if (buffers[i] != nullptr)
      bytes = unwrap(buffers[i])->bytes(offsets[i], sizes != nullptr ? sizes[i] : VK_WHOLE_SIZE);
    record(buffer, [=](ExecutionState& state) { state.vertex_buffers.at(first + i) = bytes; });
    if (strides == nullptr) continue;
    record(buffer, [=, stride = strides[i]](ExecutionState& state) { state.dynamic.strides.at(first + i) = stride; });
  }
}

void CmdBindVertexBuffers(VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkBuffer* buffers,
                          const VkDeviceSize* offsets) {
  CmdBindVertexBuffers2(buffer, first, count, buffers, offsets, nullptr, nullptr);
}

void CmdBindIndexBuffer(VkCommandBuffer buffer, VkBuffer indices, VkDeviceSize offset, VkIndexType type) {
  record(buffer, [type, bytes = unwrap(indices)->bytes(offset)](ExecutionState& state) {
    state.indices = bytes;
    state.index_bytes = type == VK_INDEX_TYPE_UINT16 ? sizeof(uint16_t) : sizeof(uint32_t);
  });
}

void CmdDraw(VkCommandBuffer buffer, uint32_t count, uint32_t instances, uint32_t first, uint32_t first_instance) {
  record_draw(buffer, VkDrawIndirectCommand{count, instances, first, first_instance}, 0);
}

void CmdDrawIndexed(VkCommandBuffer buffer, uint32_t count, uint32_t instances, uint32_t first, int32_t vertex_offset,
                    uint32_t first_instance) {
  record_draw(buffer, VkDrawIndexedIndirectCommand{count, instances, first, vertex_offset, first_instance}, 0);
}

void CmdDrawMultiEXT(VkCommandBuffer buffer, uint32_t count, const VkMultiDrawInfoEXT* draws, uint32_t instances,
                     uint32_t first_instance, uint32_t stride) {
  for (uint32_t i = 0; i < count; ++i) {
    const auto [first, vertices] = element_at(draws, i, stride);
    record_draw(buffer, VkDrawIndirectCommand{vertices, instances, first, first_instance}, i);
  }
}

void CmdDrawMultiIndexedEXT(VkCommandBuffer buffer, uint32_t count, const VkMultiDrawIndexedInfoEXT* draws,
                            uint32_t instances, uint32_t first_instance, uint32_t stride,
                            const int32_t* shared_offset) {
  for (uint32_t i = 0; i < count; ++i) {
    const VkMultiDrawIndexedInfoEXT& each = element_at(draws, i, stride);
    const int32_t offset = shared_offset != nullptr ? *shared_offset : each.vertexOffset;
    record_draw(buffer,
                VkDrawIndexedIndirectCommand{each.indexCount, instances, each.firstIndex, offset, first_instance}, i);
  }
}

void CmdDrawIndirect(VkCommandBuffer buffer, VkBuffer commands, VkDeviceSize offset, uint32_t count, uint32_t stride) {
  draw_indirect<VkDrawIndirectCommand>(buffer, commands, offset, nullptr, 0, count, stride);
}

void CmdDrawIndexedIndirect(VkCommandBuffer buffer, VkBuffer commands, VkDeviceSize offset, uint32_t count,
                            uint32_t stride) {
  draw_indirect<VkDrawIndexedIndirectCommand>(buffer, commands, offset, nullptr, 0, count, stride);
}

void CmdDrawIndirectCount(VkCommandBuffer buffer, VkBuffer commands, VkDeviceSize offset, VkBuffer counts,
                          VkDeviceSize count_offset, uint32_t most, uint32_t stride) {
  draw_indirect<VkDrawIndirectCommand>(buffer, commands, offset, counts, count_offset, most, stride);
}

void CmdDrawIndexedIndirectCount(VkCommandBuffer buffer, VkBuffer commands, VkDeviceSize offset, VkBuffer counts,
                                 VkDeviceSize count_offset, uint32_t most, uint32_t stride) {
  draw_indirect<VkDrawIndexedIndirectCommand>(buffer, commands, offset, counts, count_offset, most, stride);
}

}  // namespace lanewise::vulkan
