#include "image/detail.h"

#include "image/cube.h"
#include "ir/quads.h"

namespace lanewise::image {
namespace {

constexpr double kMaxLodBias = 16;

// Returns the squared length of each gradient, measured in texels.
Exprs squared_lengths(const Image& image, SampleMode::Shape shape, std::span<const Expr> coordinates,
                      const Gradients& gradients) {
  const bool is_cube = shape == SampleMode::Shape::cube;
  const std::array<Expr, 3> extent = image.level(image.number(0)).extent;
  Exprs lengths;
  for (const Exprs& given : gradients) {
    const Exprs step = is_cube ? gradient_on_cube(coordinates, given) : given;
    Expr squared = coordinates[0].number(0);
    for (size_t axis = 0; axis <= std::min<size_t>(static_cast<size_t>(shape), 2); ++axis) {
      const Expr in_texels = step[axis] * to_float(extent[is_cube ? 0 : axis]);
      squared = squared + (in_texels * in_texels);
    }
    lengths.push_back(squared);
  }
  return lengths;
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
  const Exprs lengths = squared_lengths(image, shape, coordinates, gradients);
  return 0.5 * lengths[0].apply(Op::fmax, lengths[1]).apply(Op::log2);
}

Exprs sample_anisotropically(const Image& image, const StateReader& sampler, SampleRequest request,
                             const Gradients& gradients) {
  const std::span<const Expr> centre = request.coordinates;
  const Exprs lengths = squared_lengths(image, SampleMode::from(request.mode).shape, centre, gradients);
  const Expr longer = lengths[0].apply(Op::fmax, lengths[1]);
  // The shorter gradient is taken to be at least one texel long, which limits the number of samples. Samples that are
  // closer together than a texel would not improve the result.
  const Expr shorter = lengths[0].apply(Op::fmin, lengths[1]).apply(Op::fmax, 1);
  const Expr most = to_float(sampler.field(offsetof(SamplerState, minifies_linearly)));
  const Expr ratio = (longer / shorter).apply(Op::sqrt).apply(Op::fmin, most).apply(Op::fmax, 1);
  const Expr count = ratio.apply(Op::ceil);
  request.lod = request.lod + (0.5 * (longer / (ratio * ratio)).apply(Op::log2));
  return repeat(nearest_small_integer(count), Exprs(4, count.number(0)), [&](Expr trip, Exprs sum) {
    const Expr along = ((to_float(trip) + 1) / (count + 1)) - 0.5;
    Exprs point;
    for (size_t axis = 0; axis < centre.size(); ++axis) {
      const Expr step = select(lengths[0] < lengths[1], gradients[1][axis], gradients[0][axis]);
      point.push_back(select(1 < count, centre[axis] + (along * step), centre[axis]));
    }
    request.coordinates = point;
    const Exprs colour = sample(image, sampler, request);
    for (size_t i = 0; i < sum.size(); ++i) sum[i] = sum[i] + (colour[i] * (1 / count));
    return sum;
  });
}

Detail detail_of(const Image& image, const StateReader& sampler, Expr lod) {
  const auto real = [&](size_t offset) { return sampler.field(offset, Type::f32); };
  const Expr biased = lod + clamp(real(offsetof(SamplerState, lod_bias)), -kMaxLodBias, kMaxLodBias);
  const Expr limited = biased.apply(Op::fmin, real(offsetof(SamplerState, max_lod)))
                           .apply(Op::fmax, real(offsetof(SamplerState, min_lod)));
  const Expr last_level = to_float(image.level_count() - 1);
  return {biased, limited, limited.apply(Op::fmin, last_level).apply(Op::fmax, 0)};
}

}  // namespace lanewise::image
