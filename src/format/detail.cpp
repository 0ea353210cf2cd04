#include "format/detail.h"

#include "ir/quads.h"

namespace lanewise::format {
namespace {

constexpr double kMaxLodBias = 16;

// How far a step on the screen moves on the face, for a face from 0 to 1.
Exprs gradient_on_cube(std::span<const Expr> direction, std::span<const Expr> step) {
  const Expr on_z = (abs(direction[0]) <= abs(direction[2])) & (abs(direction[1]) <= abs(direction[2]));
  const Expr on_y = abs(direction[0]) <= abs(direction[1]);
  const auto major = [&](std::span<const Expr> v) { return select(on_z, v[2], select(on_y, v[1], v[0])); };
  const Expr depth = major(direction);
  Exprs projected;
  for (size_t i = 0; i < 3; ++i)
    projected.push_back(0.5 * ((step[i] * depth) - (direction[i] * major(step))) / (depth * depth));
  return projected;
}

}  // namespace

Gradients gradients_across_quad(std::span<const Expr> coordinates) {
  Gradients gradients;
  for (const Expr coordinate : coordinates) {
    gradients[0].push_back(quad_derivative(coordinate, Derivative::coarse_x));
    gradients[1].push_back(quad_derivative(coordinate, Derivative::coarse_y));
  }
  return gradients;
}

Expr lod_from(const Image& image, SampleMode::Shape shape, std::span<const Expr> coordinates,
              const Gradients& gradients) {
  const bool is_cube = shape == SampleMode::Shape::cube;
  const std::array<Expr, 3> extent = image.level(image.number(0)).extent;
  const Expr zero = coordinates[0].number(0);
  Expr longest = zero;
  for (const Exprs& given : gradients) {
    const Exprs step = is_cube ? gradient_on_cube(coordinates, given) : given;
    Expr squared = zero;
    for (size_t axis = 0; axis <= std::min<size_t>(static_cast<size_t>(shape), 2); ++axis) {
      const Expr in_texels = step[axis] * extent[is_cube ? 0 : axis].convert(Op::s_to_f, Type::f32);
      squared = squared + (in_texels * in_texels);
    }
    longest = longest.apply(Op::fmax, squared);
  }
  return 0.5 * longest.apply(Op::log2);
}

Detail detail_of(const Image& image, const StateReader& sampler, Expr lod) {
  const auto real = [&](size_t offset) { return sampler.field(offset, Type::f32); };
  const Expr biased = lod + clamp(real(offsetof(SamplerState, lod_bias)), -kMaxLodBias, kMaxLodBias);
  const Expr limited = biased.apply(Op::fmin, real(offsetof(SamplerState, max_lod)))
                           .apply(Op::fmax, real(offsetof(SamplerState, min_lod)));
  const Expr last_level = (image.level_count() - 1).convert(Op::s_to_f, Type::f32);
  return {biased, limited, limited.apply(Op::fmin, last_level).apply(Op::fmax, 0)};
}

}  // namespace lanewise::format
