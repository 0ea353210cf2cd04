#include "driver/vulkan/pipeline/dynamic_state.h"

#include "driver/vulkan/commands/command_buffer.h"

namespace lanewise::vulkan {
namespace {

using State = DynamicState;

template <auto kMember>
void copy(State& to, const State& from) {
  to.*kMember = from.*kMember;
}

constexpr auto kMembers = std::to_array<std::pair<VkDynamicState, CopyState>>({
    {VK_DYNAMIC_STATE_VIEWPORT, copy<&State::viewport>},
    {VK_DYNAMIC_STATE_SCISSOR, copy<&State::scissor>},
    {VK_DYNAMIC_STATE_LINE_WIDTH, copy<&State::line_width>},
    {VK_DYNAMIC_STATE_DEPTH_BIAS, copy<&State::bias>},
    {VK_DYNAMIC_STATE_BLEND_CONSTANTS, copy<&State::blend_constants>},
    {VK_DYNAMIC_STATE_DEPTH_BOUNDS, copy<&State::depth_bounds>},
    {VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK, copy<&State::compare_masks>},
    {VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, copy<&State::write_masks>},
    {VK_DYNAMIC_STATE_STENCIL_REFERENCE, copy<&State::references>},
    {VK_DYNAMIC_STATE_CULL_MODE, copy<&State::cull_mode>},
    {VK_DYNAMIC_STATE_FRONT_FACE, copy<&State::front_face>},
    {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, copy<&State::topology>},
    {VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE, copy<&State::strides>},
    {VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, copy<&State::tests_depth>},
    {VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, copy<&State::writes_depth>},
    {VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, copy<&State::depth_comparison>},
    {VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE, copy<&State::tests_depth_bounds>},
    {VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, copy<&State::tests_stencil>},
    {VK_DYNAMIC_STATE_STENCIL_OP, copy<&State::stencil_ops>},
    {VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE, copy<&State::discards>},
    {VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, copy<&State::has_bias>},
    {VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE, copy<&State::restarts>},
});

// The device has only one viewport, so the states that include a count are the same as those that do not.
VkDynamicState without_count(VkDynamicState state) {
  if (state == VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT) return VK_DYNAMIC_STATE_VIEWPORT;
  return state == VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT ? VK_DYNAMIC_STATE_SCISSOR : state;
}

template <class Value>
void set(VkCommandBuffer buffer, Value State::* member, std::type_identity_t<Value> value) {
  unwrap(buffer)->bound.dynamic.*member = value;
}

void enable(VkCommandBuffer buffer, bool State::* member, VkBool32 is_on) { set(buffer, member, is_on != VK_FALSE); }

template <class Value>
void set_faces(VkCommandBuffer buffer, State::ByFace<Value> State::* member, VkStencilFaceFlags faces, Value value) {
  auto& [front, back] = unwrap(buffer)->bound.dynamic.*member;
  if ((faces & VK_STENCIL_FACE_FRONT_BIT) != 0) front = value;
  if ((faces & VK_STENCIL_FACE_BACK_BIT) != 0) back = value;
}

}  // namespace

std::vector<CopyState> copiers_except(std::span<const VkDynamicState> dynamic) {
  std::vector<CopyState> copiers;
  for (const auto& [state, copier] : kMembers) {
    if (std::ranges::count(dynamic, state, without_count) == 0) copiers.push_back(copier);
  }
  return copiers;
}

raster::StencilOps stencil_ops_of(const VkStencilOpState& state) {
  using raster::StencilOp;
  return {static_cast<StencilOp>(state.failOp), static_cast<StencilOp>(state.passOp),
          static_cast<StencilOp>(state.depthFailOp), static_cast<Comparison>(state.compareOp)};
}

void CmdSetViewport(VkCommandBuffer buffer, uint32_t, uint32_t, const VkViewport* viewports) {
  set(buffer, &State::viewport, *viewports);
}
void CmdSetViewportWithCount(VkCommandBuffer buffer, uint32_t count, const VkViewport* viewports) {
  CmdSetViewport(buffer, 0, count, viewports);
}

void CmdSetScissor(VkCommandBuffer buffer, uint32_t, uint32_t, const VkRect2D* scissors) {
  set(buffer, &State::scissor, *scissors);
}
void CmdSetScissorWithCount(VkCommandBuffer buffer, uint32_t count, const VkRect2D* scissors) {
  CmdSetScissor(buffer, 0, count, scissors);
}

void CmdSetPrimitiveTopology(VkCommandBuffer buffer, VkPrimitiveTopology topology) {
  set(buffer, &State::topology, topology);
}
void CmdSetPrimitiveRestartEnable(VkCommandBuffer buffer, VkBool32 is_on) { enable(buffer, &State::restarts, is_on); }
void CmdSetRasterizerDiscardEnable(VkCommandBuffer buffer, VkBool32 is_on) { enable(buffer, &State::discards, is_on); }
void CmdSetCullMode(VkCommandBuffer buffer, VkCullModeFlags mode) { set(buffer, &State::cull_mode, mode); }
void CmdSetFrontFace(VkCommandBuffer buffer, VkFrontFace face) { set(buffer, &State::front_face, face); }
void CmdSetLineWidth(VkCommandBuffer buffer, float width) { set(buffer, &State::line_width, width); }

void CmdSetDepthBiasEnable(VkCommandBuffer buffer, VkBool32 is_on) { enable(buffer, &State::has_bias, is_on); }
void CmdSetDepthBias(VkCommandBuffer buffer, float constant, float limit, float slope) {
  set(buffer, &State::bias, {constant, limit, slope});
}

void CmdSetDepthTestEnable(VkCommandBuffer buffer, VkBool32 is_on) { enable(buffer, &State::tests_depth, is_on); }
void CmdSetDepthWriteEnable(VkCommandBuffer buffer, VkBool32 is_on) { enable(buffer, &State::writes_depth, is_on); }
void CmdSetDepthCompareOp(VkCommandBuffer buffer, VkCompareOp op) { set(buffer, &State::depth_comparison, op); }
void CmdSetDepthBoundsTestEnable(VkCommandBuffer buffer, VkBool32 is_on) {
  enable(buffer, &State::tests_depth_bounds, is_on);
}
void CmdSetDepthBounds(VkCommandBuffer buffer, float low, float high) {
  set(buffer, &State::depth_bounds, {low, high});
}

void CmdSetStencilTestEnable(VkCommandBuffer buffer, VkBool32 is_on) { enable(buffer, &State::tests_stencil, is_on); }
void CmdSetStencilOp(VkCommandBuffer buffer, VkStencilFaceFlags faces, VkStencilOp on_failure, VkStencilOp on_success,
                     VkStencilOp on_depth_failure, VkCompareOp comparison) {
  set_faces(buffer, &State::stencil_ops, faces, stencil_ops_of({on_failure, on_success, on_depth_failure, comparison}));
}
void CmdSetStencilCompareMask(VkCommandBuffer buffer, VkStencilFaceFlags faces, uint32_t mask) {
  set_faces(buffer, &State::compare_masks, faces, mask);
}
void CmdSetStencilWriteMask(VkCommandBuffer buffer, VkStencilFaceFlags faces, uint32_t mask) {
  set_faces(buffer, &State::write_masks, faces, mask);
}
void CmdSetStencilReference(VkCommandBuffer buffer, VkStencilFaceFlags faces, uint32_t reference) {
  set_faces(buffer, &State::references, faces, reference);
}

void CmdSetBlendConstants(VkCommandBuffer buffer, const float* rgba) {
  set(buffer, &State::blend_constants, {rgba[0], rgba[1], rgba[2], rgba[3]});
}

}  // namespace lanewise::vulkan
