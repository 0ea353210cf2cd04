// Primitive assembly turns a draw's elements (its indices, or else its vertices) into primitives whose corners refer to
// a list of vertices. It works on chunks, which are batches of consecutive primitives that one thread handles.
#pragma once

#include <functional>

#include "graphics/raster/draw.h"

namespace lanewise::raster {

inline constexpr uint32_t kMostPrimitivesInChunk = 1024;

// Names consecutive primitives from one list, strip or fan of one instance.
struct PrimitiveRange {
  uint32_t start;  // the element at which the list, strip or fan starts
  uint32_t instance;
  uint32_t first;  // counted in primitives from there
  uint32_t count;
};

// Cuts the draw into chunks, in order, until `take` returns false.
void cut_into_chunks(const Draw& draw, const std::function<bool(std::span<const PrimitiveRange>)>& take);

uint32_t corners_in_primitive(Topology topology);

// Lists the vertices of a chunk. A vertex that several primitives share is usually listed only once.
class Assembler {
 public:
  void assemble(const Draw& draw, std::span<const PrimitiveRange> ranges);

  std::span<VertexId> vertices() { return std::span(vertices_).first(vertex_count_); }
  // Returns the corners of each primitive in turn, as indices into vertices(). A primitive's first corner is its
  // provoking vertex.
  std::span<const uint16_t> corners() const { return std::span(corners_).first(corner_count_); }

 private:
  static constexpr size_t kMostCorners = size_t{3} * kMostPrimitivesInChunk;
  static constexpr size_t kRemembered = 8192;

  template <class IndexAt>
  void add(Topology topology, const PrimitiveRange& range, const IndexAt& index_at);

  std::array<VertexId, kMostCorners> vertices_{};
  std::array<uint16_t, kMostCorners> corners_{};
  std::array<uint16_t, kRemembered> last_seen_{};  // by the low bits of an index; an entry may be stale
  uint32_t vertex_count_ = 0;
  uint32_t corner_count_ = 0;
};

}  // namespace lanewise::raster
