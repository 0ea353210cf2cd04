#pragma once

#include <map>

#include "raster/writer.h"

namespace lanewise::raster {

// On the screen, in pixels.
using Point = std::array<Expr, 2>;

// A primitive's values at any point. Making one loads all that they depend on, so that loops over pixels need not.
class Interpolator {
 public:
  // `primitive` is its offset.
  Interpolator(Writer& writer, const Linkage& linkage, Expr primitive);

  Expr depth(const Point& point) const { return at(depth_, point); }
  Expr inverse_w(const Point& point) const { return at(inverse_w_, point); }
  // Of the second or the third vertex, without perspective. In a point, these are its two coordinates.
  Expr linear_weight(size_t index, const Point& point) const { return at(weights_[index], point) * w_[index]; }
  // Of what comes from the vertices.
  Expr input(const Port& port, uint32_t component, const Point& point) const;

 private:
  Expr at(const Exprs& plane, const Point& point) const;

  const Linkage& linkage_;
  Exprs origin_;
  Exprs depth_;
  Exprs inverse_w_;
  std::array<Exprs, 2> weights_;
  Exprs w_;
  // By slot and component: the first vertex's value, and the others' differences from it.
  std::map<std::pair<uint32_t, uint32_t>, Exprs> values_;
};

}  // namespace lanewise::raster
