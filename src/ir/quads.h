// A quad is four neighbouring lanes that shade 2x2 pixels: top left, top right, bottom left and bottom right.
#pragma once

#include "ir/expression.h"
#include "ir/port.h"

namespace lanewise {

// Computes a derivative by shuffles among the four lanes of a quad.
inline Expr quad_derivative(Expr value, Derivative kind) {
  const Expr lane = value.with(value.builder().emit(Op::lane_id));
  const double step = static_cast<uint32_t>(kind) % 2 == 0 ? 1 : 2;
  if (kind >= Derivative::coarse_x) {
    const Expr first = lane & -4;
    return value.apply(Op::shuffle, first + step) - value.apply(Op::shuffle, first);
  }
  const Expr other = value.apply(Op::shuffle_xor, lane.number(step));
  return select(equal(lane & step, 0), other - value, value - other);
}

}  // namespace lanewise
