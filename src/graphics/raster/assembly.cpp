#include "graphics/raster/assembly.h"

#include <cstring>

namespace lanewise::raster {
namespace {

// Says how a topology takes the corners of its primitives from the draw's elements.
struct TopologyLayout {
  uint32_t corners;
  uint32_t step;  // in elements, from one primitive to the next
};
// This is indexed by Topology.
constexpr auto kLayouts = std::to_array<TopologyLayout>({{1, 1}, {2, 2}, {2, 1}, {3, 3}, {3, 1}, {3, 1}});

const TopologyLayout& layout_of(Topology topology) { return kLayouts.at(static_cast<size_t>(topology)); }

template <class Index>
Index index_at(const Elements& elements, size_t position) {
  Index index = 0;
  std::memcpy(&index, elements.indices + (position * sizeof(Index)), sizeof(Index));
  return index;
}

// Returns the position of the next primitive restart from `start` on, or else the number of elements.
uint32_t end_of_run(const Draw& draw, uint32_t start) {
  const Elements& elements = draw.elements;
  if (!draw.geometry.restarts || elements.index_bytes == 0) return elements.count;
  const auto restarts_at = [&](uint32_t position) {
    return elements.index_bytes == sizeof(uint16_t) ? index_at<uint16_t>(elements, position) == UINT16_MAX
                                                    : index_at<uint32_t>(elements, position) == UINT32_MAX;
  };
  while (start < elements.count && !restarts_at(start)) ++start;
  return start;
}

}  // namespace

uint32_t corners_in_primitive(Topology topology) { return layout_of(topology).corners; }

void cut_into_chunks(const Draw& draw, const std::function<bool(std::span<const PrimitiveRange>)>& take) {
  const auto [corners, step] = layout_of(draw.geometry.topology);
  std::vector<PrimitiveRange> ranges;
  uint32_t room = kMostPrimitivesInChunk;
  for (uint32_t instance = 0; instance < draw.elements.instance_count && draw.elements.count != 0; ++instance) {
    for (uint64_t next = 0; next < draw.elements.count;) {
      const auto start = static_cast<uint32_t>(next);
      const uint32_t length = end_of_run(draw, start) - start;
      next += uint64_t{length} + 1;
      const uint32_t total = length < corners ? 0 : ((length - corners) / step) + 1;
      for (uint32_t first = 0; first < total;) {
        const uint32_t count = std::min(total - first, room);
        ranges.push_back({start, draw.elements.first_instance + instance, first, count});
        first += count;
        room -= count;
        if (room != 0) continue;
        if (!take(ranges)) return;
        ranges.clear();
        room = kMostPrimitivesInChunk;
      }
    }
  }
  if (!ranges.empty()) take(ranges);
}

template <class IndexAt>
void Assembler::add(Topology topology, const PrimitiveRange& range, const IndexAt& index_at) {
  const auto [corners, step] = layout_of(topology);
  const uint32_t first_of_range = vertex_count_;
  uint32_t count = vertex_count_;
  uint16_t* corner = corners_.data() + corner_count_;
  const auto add_corner = [&](uint32_t element) {
    const uint32_t index = index_at(range.start + element);
    uint16_t& seen = last_seen_[index % kRemembered];
    if (seen < first_of_range || seen >= count || vertices_[seen].index != index) {
      seen = static_cast<uint16_t>(count++);
      vertices_[seen] = {index, range.instance};
    }
    *corner++ = seen;
  };
  for (uint32_t primitive = range.first; primitive < range.first + range.count; ++primitive) {
    if (topology == Topology::triangle_strip) {
      for (const uint32_t k : {0U, 1 + (primitive % 2), 2 - (primitive % 2)}) add_corner(primitive + k);
    } else if (topology == Topology::triangle_fan) {
      for (const uint32_t element : {primitive + 1, primitive + 2, 0U}) add_corner(element);
    } else {
      for (uint32_t k = 0; k < corners; ++k) add_corner((primitive * step) + k);
    }
  }
  vertex_count_ = count;
  corner_count_ += range.count * corners;
}

void Assembler::assemble(const Draw& draw, std::span<const PrimitiveRange> ranges) {
  vertex_count_ = corner_count_ = 0;
  const Elements elements = draw.elements;
  const Topology topology = draw.geometry.topology;
  for (const PrimitiveRange& range : ranges) {
    if (elements.index_bytes == sizeof(uint16_t)) {
      add(topology, range, [&](uint32_t at) { return elements.first + index_at<uint16_t>(elements, at); });
    } else if (elements.index_bytes == sizeof(uint32_t)) {
      add(topology, range, [&](uint32_t at) { return elements.first + index_at<uint32_t>(elements, at); });
    } else {
      add(topology, range, [&](uint32_t at) { return elements.first + at; });
    }
  }
}

}  // namespace lanewise::raster
