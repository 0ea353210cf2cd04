// Clips triangles and lines to the view volume, the guard band and the shader's clip distances.
#pragma once

#include <cstring>

#include "graphics/raster/draw.h"

namespace lanewise::raster {

// Holds the byte offsets of a primitive's vertices. A line repeats its second vertex, and a point repeats its only one.
using Vertices = std::array<uint32_t, 3>;

// Reads the slots that the vertex stage wrote.
class ShadedVertices {
 public:
  explicit ShadedVertices(const std::byte* bytes) : bytes_(bytes) {}

  template <class Contents>
  Contents slot(uint32_t vertex, size_t index) const {
    Contents contents;
    std::memcpy(&contents, bytes_ + vertex + (index * kSlotPitch), sizeof(contents));
    return contents;
  }

 private:
  const std::byte* bytes_;
};

// A corner is a point of a primitive, projected onto the screen.
struct Corner {
  ProjectedVertex at;
  std::array<float, 2> weights;  // of the second and the third vertex
};

// These return the part of a triangle or a line that is inside the planes that `outcode` names. The corners keep their
// order.
std::vector<Corner> clip_triangle(const Draw& draw, ShadedVertices shaded, const Vertices& vertices, uint32_t outcode);
std::vector<Corner> clip_line(const Draw& draw, ShadedVertices shaded, const Vertices& vertices, uint32_t outcode);

}  // namespace lanewise::raster
