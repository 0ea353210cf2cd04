#pragma once

#include <span>

namespace lanewise {

// Gives names to the operands of a sampling operation. T is a Value or an Expr.
template <class T>
struct SampleOperands {
  std::span<const T> all;

  const T& image() const { return all[0]; }
  const T& sampler() const { return all[1]; }
  std::span<const T> coordinates() const { return all.subspan(2, 3); }
  const T& layer() const { return all[5]; }
  const T& lod() const { return all[6]; }
  const T& reference() const { return all[7]; }
  std::span<const T> offsets() const { return all.subspan(8, 3); }
  // Axis 0 is the screen's x, and axis 1 its y.
  std::span<const T> gradient(size_t axis) const { return all.subspan(11 + (3 * axis), 3); }
};

}  // namespace lanewise
