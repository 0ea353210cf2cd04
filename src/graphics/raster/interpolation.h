// Emits the interpolation of depth and of the fragment shader's inputs, from the planes that set-up computed.
#pragma once

#include <map>

#include "graphics/raster/kernel_writer.h"

namespace lanewise::raster {

// A point is a position on the screen, in pixels.
using Point = std::array<Expr, 2>;

// Emits the code that finds a primitive's values at any point. The constructor emits all the loads from the primitive's
// record and vertices, so that they stay outside the loops over pixels.
class Interpolator {
 public:
  // `primitive` is the byte offset of the primitive's record.
  Interpolator(KernelWriter& writer, const Linkage& linkage, Expr primitive);

  Expr depth(const Point& point) const { return at(depth_, point); }
  Expr inverse_w(const Point& point) const { return at(inverse_w_, point); }
  // Returns the weight of the second or the third vertex, without perspective correction. For a point primitive, the
  // two weights are the point coordinates.
  Expr linear_weight(size_t index, const Point& point) const { return at(weights_[index], point) * w_[index]; }
  // Interpolates an input that the vertex stage wrote.
  Expr input(const Port& port, uint32_t component, const Point& point) const;

 private:
  Expr at(const Exprs& plane, const Point& point) const;

  const Linkage& linkage_;
  Exprs origin_;
  Exprs depth_;
  Exprs inverse_w_;
  std::array<Exprs, 2> weights_;
  Exprs w_;  // the clip-space w of the second and the third vertex
  // For each slot and component, this holds the first vertex's value and the other two vertices' differences from it.
  std::map<std::pair<uint32_t, uint32_t>, Exprs> values_;
};

}  // namespace lanewise::raster
