#include "tools/hazards/vertex_bounds.h"

#include <fmt/format.h>

namespace lanewise::hazards {
namespace {

template <class Index>
std::optional<uint32_t> largest_index(const raster::Elements& elements, bool restarts) {
  std::optional<uint32_t> largest;
  for (size_t i = 0; i < elements.count; ++i) {
    const auto index = read_indirect<Index>(elements.indices + (i * sizeof(Index)));
    if (!restarts || index != std::numeric_limits<Index>::max())
      largest = std::max(largest.value_or(0), elements.first + index);
  }
  return largest;
}

// Returns nothing if the draw has no vertex.
std::optional<uint64_t> last_vertex_of(const raster::Elements& elements, bool restarts) {
  if (elements.index_bytes == sizeof(uint16_t)) return largest_index<uint16_t>(elements, restarts);
  if (elements.index_bytes == sizeof(uint32_t)) return largest_index<uint32_t>(elements, restarts);
  return elements.count != 0 ? std::optional(uint64_t{elements.first} + elements.count - 1) : std::nullopt;
}

uint64_t last_instance_of(const raster::Elements& elements, uint32_t instances_for_each) {
  return uint64_t{elements.first_instance} +
         (instances_for_each != 0 ? (elements.instance_count - 1) / instances_for_each : 0);
}

}  // namespace

std::optional<sanitizer::Finding> find_overrun(const DrawCommand& draw, const CommandName& name,
                                               const Robustness& robustness) {
  const auto finding = [&](std::string origin, const std::string& text, bool is_defined) {
    return sanitizer::Finding{.bug = sanitizer::Bug::out_of_bounds,
                              .error = sanitizer::at_command(std::string(name.call), text, name.description),
                              .is_warning = is_defined,
                              .origin = std::move(origin)};
  };
  const raster::Elements elements = draw.elements();
  if (elements.count < draw.range.count) {
    return finding("indices",
                   fmt::format("this reads {} indices from index {} on, but the index buffer has {}", draw.range.count,
                               draw.range.first_index, draw.state->indices.size() / draw.state->index_bytes),
                   robustness.defines_overruns);
  }
  const std::optional<uint64_t> last_vertex = last_vertex_of(elements, draw.state->geometry.restarts);
  if (!last_vertex) return std::nullopt;
  for (const DrawState::Attribute& attribute : draw.state->attributes) {
    const uint64_t last =
        attribute.instances_for_each ? last_instance_of(elements, *attribute.instances_for_each) : *last_vertex;
    if (last < attribute.count || attribute.count == UINT32_MAX) continue;
    return finding(fmt::to_string(attribute.location),
                   fmt::format("this reads element {} of the vertex attribute at location {}, whose buffer has {}",
                               last, attribute.location, attribute.count),
                   attribute.values.address == nullptr ? robustness.defines_null : robustness.defines_overruns);
  }
  return std::nullopt;
}

}  // namespace lanewise::hazards
