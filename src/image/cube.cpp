#include "image/cube.h"

#include "image/arithmetic.h"
#include "maths/geometry.h"

namespace lanewise::image {

Exprs project_on_cube(Expr x, Expr y, Expr z) {
  const auto [axis, major, backwards, s, t] = maths::point_on_cube(x, y, z);
  const Expr side = backwards.convert(Op::zext, Type::i32);
  return {(0.5 * (s / abs(major))) + 0.5, (0.5 * (t / abs(major))) + 0.5, axis.pick(side, side + 2, side + 4)};
}

Exprs across_edge(Expr i, Expr j, Expr face, Expr size) {
  const Expr one = to_float(size);
  const Expr s = to_float((2 * i) + 1 - size);
  const Expr t = to_float((2 * j) + 1 - size);
  const Exprs on =
      project_on_cube(choose(Exprs{one, -one, s, s, s, -s}, face), choose(Exprs{-t, -t, one, -one, -t, -t}, face),
                      choose(Exprs{-s, s, t, -t, one, -one}, face));
  return {clamp_index(to_integer(on[0] * one), size), clamp_index(to_integer(on[1] * one), size), on[2]};
}

Exprs gradient_on_cube(std::span<const Expr> direction, std::span<const Expr> step) {
  const maths::MajorAxis axis(direction[0], direction[1], direction[2]);
  const auto major = [&](std::span<const Expr> v) { return axis.pick(v[0], v[1], v[2]); };
  const Expr depth = major(direction);
  Exprs projected;
  for (size_t i = 0; i < 3; ++i)
    projected.push_back(0.5 * ((step[i] * depth) - (direction[i] * major(step))) / (depth * depth));
  return projected;
}

}  // namespace lanewise::image
