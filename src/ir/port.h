// Describes the inputs and outputs of vertex and fragment shaders, which are called ports.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "ir/type.h"

namespace lanewise {

enum class BuiltIn : uint8_t {
  none,
  vertex_index,
  instance_index,
  position,  // out of a vertex shader, in clip space; into a fragment shader, in pixels
  point_size,
  clip_distance,
  cull_distance,
  front_facing,  // 0 or 1
  point_coordinate,
  depth,
  // These three are 0 when a shader runs outside a graphics pipeline.
  base_vertex,
  base_instance,
  draw_index,
  // The rest have a meaning only within a graphics pipeline.
  view_index,
  sample_index,
  sample_position,
  sample_mask,
  second_source,  // the second colour of dual-source blending
};
inline constexpr auto kBuiltInNames = std::to_array<std::string_view>(
    {"location", "vertex_index", "instance_index", "position", "point_size", "clip_distance", "cull_distance",
     "front_facing", "point_coordinate", "depth", "base_vertex", "base_instance", "draw_index", "view_index",
     "sample_index", "sample_position", "sample_mask", "second_source"});
constexpr bool needs_pipeline(BuiltIn built_in) { return built_in > BuiltIn::draw_index; }

enum class Interpolation : uint8_t { perspective, linear, flat };
inline constexpr auto kInterpolationNames = std::to_array<std::string_view>({"perspective", "linear", "flat"});

// Says where in the pixel an input is interpolated.
enum class SamplePoint : uint8_t { center, centroid, sample };
inline constexpr auto kSamplePointNames = std::to_array<std::string_view>({"center", "centroid", "sample"});

// The first operand of an `input_at` is one of these, or the number of a sample.
inline constexpr uint32_t kAtCenter = ~0U;
inline constexpr uint32_t kAtCentroid = ~1U;

inline constexpr uint32_t kPortComponents = 4;

// A port holds up to four f32 or i32 at one location. An array or a matrix has a port for each of its locations.
struct Port {
  std::string name;
  BuiltIn built_in = BuiltIn::none;
  uint32_t location = 0;  // for clip and cull distances, which group of four
  uint32_t first_component = 0;
  uint32_t components = kPortComponents;
  Type type = Type::f32;
  bool is_signed = false;
  Interpolation interpolation = Interpolation::perspective;
  SamplePoint sample_point = SamplePoint::center;
};

// An `input`, an `input_at` or an `output` has this packed into its index.
struct PortComponent {
  uint32_t port = 0;
  uint32_t component = 0;  // counted from the port's first_component

  static PortComponent from(uint32_t index) { return {index / kPortComponents, index % kPortComponents}; }
  uint32_t index() const { return (port * kPortComponents) + component; }
};

// A `derivative` has one of these as its index. A coarse derivative is the same throughout a quad. For plain x and y, a
// target may choose fine or coarse.
enum class Derivative : uint8_t { x, y, fine_x, fine_y, coarse_x, coarse_y };

}  // namespace lanewise
