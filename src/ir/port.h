// Describes the inputs and outputs of graphics stages, which are called ports.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ir/type.h"

namespace lanewise {

// Names the ports that have a fixed meaning. ir/stage.h says which of them each stage may have.
enum class BuiltIn : uint8_t {
  none,  // an ordinary port, which is known by its location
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

class BuiltInSet {
 public:
  constexpr BuiltInSet() = default;
  constexpr BuiltInSet(std::initializer_list<BuiltIn> members) {
    for (const BuiltIn member : members) bits_ |= bit_of(member);
  }

  constexpr bool contains(BuiltIn built_in) const { return (bits_ & bit_of(built_in)) != 0; }

 private:
  static constexpr uint64_t bit_of(BuiltIn built_in) { return uint64_t{1} << static_cast<uint32_t>(built_in); }

  uint64_t bits_ = 0;
};

enum class Interpolation : uint8_t { perspective, linear, flat };
inline constexpr auto kInterpolationNames = std::to_array<std::string_view>({"perspective", "linear", "flat"});

// Says where in the pixel an input is interpolated.
enum class SamplePoint : uint8_t { center, centroid, sample };
inline constexpr auto kSamplePointNames = std::to_array<std::string_view>({"center", "centroid", "sample"});

// The first operand of an `input_at` says where in the pixel to interpolate. It is either the number of a sample, or
// one of the next two constants.
inline constexpr uint32_t kAtCenter = ~0U;
inline constexpr uint32_t kAtCentroid = ~1U;

inline constexpr uint32_t kPortComponents = 4;
inline constexpr uint32_t kComponentBytes = 4;

// Identifies a port by its built-in and its location, which together are called its place. An output of one stage feeds
// the input of the next stage that has the same place.
struct PortPlace {
  BuiltIn built_in = BuiltIn::none;
  uint32_t location = 0;

  bool operator==(const PortPlace&) const = default;
};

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

  PortPlace place() const { return {built_in, location}; }
  // An integer is never interpolated, whatever the port declares.
  bool is_flat() const { return interpolation == Interpolation::flat || type != Type::f32; }
};

// Names one component of one port. An `input`, an `input_at` or an `output` has this packed into its index.
struct PortComponent {
  uint32_t port = 0;
  uint32_t component = 0;  // counted from the port's first_component

  static PortComponent from(uint32_t index) { return {index / kPortComponents, index % kPortComponents}; }
  uint32_t index() const { return (port * kPortComponents) + component; }
};

// Finds the port that holds a component of a place. Here `component` counts from the start of the location, which
// several ports may share.
inline std::optional<PortComponent> find_component(std::span<const Port> ports, PortPlace place, uint32_t component) {
  for (uint32_t index = 0; index < ports.size(); ++index) {
    const uint32_t within_port = component - ports[index].first_component;
    if (ports[index].place() == place && within_port < ports[index].components) return {{index, within_port}};
  }
  return std::nullopt;
}

// A `derivative` instruction's index attribute holds this enumeration. A coarse derivative is the same throughout a
// quad. For plain x and y, a target may choose fine or coarse.
enum class Derivative : uint8_t { x, y, fine_x, fine_y, coarse_x, coarse_y };

}  // namespace lanewise
