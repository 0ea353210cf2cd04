// Describes the fixed-function state of a graphics pipeline. The enumerations use Vulkan's numbers.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "abi/image_state.h"

namespace lanewise::raster {

inline constexpr uint32_t kMaxAttributes = 32;
inline constexpr uint32_t kMaxColourTargets = 8;
inline constexpr uint32_t kMaxDistances = 8;  // for clipping, and as many for culling
inline constexpr int32_t kMaxExtent = 8192;   // of a framebuffer
inline constexpr float kMaxWidth = 255;       // of a point or a line

// A box is a rectangle of pixels that excludes its right and bottom edges.
struct Box {
  int32_t left = 0;
  int32_t top = 0;
  int32_t right = 0;
  int32_t bottom = 0;

  bool is_empty() const { return right <= left || bottom <= top; }
  Box within(const Box& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
};

// Holds the state of one attribute location that the vertex kernel's code depends on.
struct Attribute {
  std::optional<TexelFormat> format;
  // This is the divisor of a per-instance attribute. With 0, all instances share one element.
  std::optional<uint32_t> instances_for_each;
};
using VertexInputs = std::array<Attribute, kMaxAttributes>;

enum class Topology : uint8_t { points, lines, line_strip, triangles, triangle_strip, triangle_fan };
enum class PolygonMode : uint8_t { fill, lines, points };

struct Viewport {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;
  float min_depth = 0;
  float max_depth = 0;
};

// Holds Vulkan's depthBiasConstantFactor, depthBiasClamp and depthBiasSlopeFactor.
struct DepthBias {
  float constant = 0;
  float limit = 0;
  float slope = 0;
};

// Holds the state that turns vertices into primitives on the screen. No generated code depends on it.
struct Geometry {
  Topology topology = Topology::triangles;
  PolygonMode polygon_mode = PolygonMode::fill;
  bool restarts = false;
  bool culls_front = false;
  bool culls_back = false;
  bool is_front_clockwise = false;
  bool clamps_depth = false;
  bool has_bias = false;
  DepthBias bias;
  float line_width = 1;
  Viewport viewport;
  Box scissor;

  bool has_triangles() const { return topology >= Topology::triangles; }
  // Points and lines are drawn as rectangles.
  bool draws_rectangles() const { return !has_triangles() || polygon_mode != PolygonMode::fill; }
};

enum class StencilOp : uint8_t { keep, zero, replace, increment, decrement, invert, increment_wrap, decrement_wrap };

// Describes the stencil test for one face: its comparison, and what each outcome does to the stencil value.
struct StencilOps {
  StencilOp on_failure = StencilOp::keep;
  StencilOp on_success = StencilOp::keep;
  StencilOp on_depth_failure = StencilOp::keep;
  Comparison comparison = Comparison::never;

  bool operator==(const StencilOps&) const = default;
};

// Vulkan's ONE and ONE_MINUS factors have no names here. For each factor f but saturated_alpha, the enumerator's value
// plus 1 stands for 1 - f.
enum class BlendFactor : uint8_t {
  zero = 0,
  source = 2,
  destination = 4,
  source_alpha = 6,
  destination_alpha = 8,
  constant = 10,
  constant_alpha = 12,
  saturated_alpha = 14,
  second_source = 15,
  second_alpha = 17,
};
enum class BlendOp : uint8_t { add, subtract, reverse_subtract, min, max };

struct BlendEquation {
  BlendFactor source = BlendFactor::zero;
  BlendFactor destination = BlendFactor::zero;
  BlendOp op = BlendOp::add;

  bool operator==(const BlendEquation&) const = default;
};

// Says how the fragment kernel writes one colour attachment. It has no format if nothing is attached.
struct ColourTarget {
  std::optional<TexelFormat> format;
  uint8_t write_mask = 0;
  bool blends = false;
  BlendEquation colour;
  BlendEquation alpha;

  bool operator==(const ColourTarget&) const = default;
};

// Holds the state that the fragment kernel's code depends on.
struct FragmentState {
  uint32_t samples = 1;
  uint32_t sample_mask = ~0U;
  bool draws_rectangles = false;
  bool shades_samples = false;
  bool alpha_to_coverage = false;
  bool alpha_to_one = false;
  bool counts_samples = false;

  std::optional<TexelFormat> depth_format;
  bool tests_depth = false;
  bool writes_depth = false;
  bool tests_depth_bounds = false;
  Comparison depth_comparison = Comparison::never;
  bool tests_stencil = false;
  std::array<StencilOps, 2> stencil;  // front, back

  // This is a truth table. From the lowest bit up, it gives the result when both the source and the destination bit are
  // set, only the source, only the destination, and neither.
  std::optional<uint8_t> logic_op;
  std::array<ColourTarget, kMaxColourTargets> targets;

  bool operator==(const FragmentState&) const = default;
};

}  // namespace lanewise::raster
