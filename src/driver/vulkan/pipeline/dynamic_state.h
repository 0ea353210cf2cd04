// Defines the drawing state that either a pipeline or a vkCmdSet command may set.
#pragma once

#include "driver/vulkan/common.h"
#include "graphics/raster/records.h"

namespace lanewise::vulkan {

inline constexpr uint32_t kMaxVertexBindings = 32;

// This has one member for each VkDynamicState that the driver supports.
struct DynamicState {
  template <class Value>
  using ByFace = std::array<Value, 2>;  // The first element is for front faces, and the second for back faces.

  VkViewport viewport{};
  VkRect2D scissor{};
  float line_width = 1;
  raster::DepthBias bias;
  std::array<float, 4> blend_constants{};
  std::array<float, 2> depth_bounds{};
  ByFace<uint32_t> compare_masks{};
  ByFace<uint32_t> write_masks{};
  ByFace<uint32_t> references{};
  VkCullModeFlags cull_mode = 0;
  VkFrontFace front_face{};
  VkPrimitiveTopology topology{};
  std::array<uint32_t, kMaxVertexBindings> strides{};
  bool tests_depth = false;
  bool writes_depth = false;
  VkCompareOp depth_comparison{};
  bool tests_depth_bounds = false;
  bool tests_stencil = false;
  ByFace<raster::StencilOps> stencil_ops;
  bool discards = false;
  bool has_bias = false;
  bool restarts = false;
};

using CopyState = void (*)(DynamicState& to, const DynamicState& from);
// Returns one function for each member of DynamicState that `dynamic` does not name, which copies that member. Binding
// a pipeline calls these functions to set the state that the pipeline fixes.
std::vector<CopyState> copiers_except(std::span<const VkDynamicState> dynamic);

raster::StencilOps stencil_ops_of(const VkStencilOpState& state);

}  // namespace lanewise::vulkan
