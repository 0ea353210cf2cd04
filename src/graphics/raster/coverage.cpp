#include "graphics/raster/coverage.h"

namespace lanewise::raster {

Expr sample_place(Expr sample, size_t axis, uint32_t samples) {
  if (samples == 1) return sample.number(kSubpixels / 2.0);
  return ((sample.number(kSamplePlaces.at(axis)) >> (sample * 4)) & 15) * (kSubpixels / 16.0);
}

Coverage::Coverage(KernelWriter& writer, const Block& block, const FragmentState& state, Expr primitive,
                   Exprs sample_indices)
    : w_(writer), block_(block), state_(state), primitive_(primitive), sample_indices_(std::move(sample_indices)) {
  const auto side = [&](size_t offset, Op tighter) {
    const Expr of_tile = w_.read(DrawBuffer::dispatch, w_.number(0), offsetof(DispatchState, tile) + offset);
    return of_tile.apply(tighter, w_.read(DrawBuffer::primitives, primitive, offsetof(Primitive, box) + offset));
  };
  begin_ = {side(offsetof(Box, left), Op::smax), side(offsetof(Box, top), Op::smax)};
  end_ = {side(offsetof(Box, right), Op::smin), side(offsetof(Box, bottom), Op::smin)};
  corner_ = {begin_[0] & -2, begin_[1] & -2};
  for (size_t edge = 0; edge < (state.draws_rectangles ? 4 : 3); ++edge) edges_.push_back(function_of(edge));
}

// From pixel to pixel the edge function moves by whole multiples of kSubpixels, so its lower bits never change its sign
// and are dropped. Its first value is then clamped to between -2^30 and 2^30. The function changes by less than 2^30
// across a tile, so clamping alters no sign there, and every value fits in 32 bits.
Coverage::EdgeFunction Coverage::function_of(size_t edge) const {
  const auto field = [&](size_t offset, Type type) {
    return w_.read(DrawBuffer::primitives, primitive_, offsetof(Primitive, edges) + (edge * sizeof(Edge)) + offset,
                   type);
  };
  EdgeFunction line{field(offsetof(Edge, a), Type::i32), field(offsetof(Edge, b), Type::i32)};
  for (const Expr sample : sample_indices_) {
    const auto term = [&](Expr factor, size_t axis) {
      const Expr place = (corner_[axis] * kSubpixels) + sample_place(sample, axis, state_.samples);
      return factor.resize_signed(Type::i64) * place.resize_signed(Type::i64);
    };
    const Expr exact = field(offsetof(Edge, c), Type::i64) + term(line.along_x, 0) + term(line.along_y, 1);
    const Expr first = clamp(shift_right_signed(exact, kSubpixelBits), -0x1p30, 0x1p30).resize_signed(Type::i32);
    line.starts.push_back(first + ((line.along_x * block_.column()) + (line.along_y * block_.row())));
  }
  return line;
}

Exprs Coverage::covered(Expr across, Expr down) const {
  const auto is_between = [&](Expr step, Expr within, size_t axis) {
    return (corner_[axis] - begin_[axis] + step) + within < end_[axis] - begin_[axis];
  };
  const Expr is_in_box = is_between(down, block_.row(), 1) & is_between(across, block_.column(), 0);
  Exprs all;
  for (size_t i = 0; i < sample_indices_.size(); ++i) {
    Expr signs = w_.number(0);
    for (const EdgeFunction& line : edges_)
      signs = signs | (line.starts[i] + ((line.along_x * across) + (line.along_y * down)));
    const Expr is_enabled = differs((w_.number(state_.sample_mask) >> sample_indices_[i]) & 1, 0);
    all.push_back(is_in_box & is_enabled & signs.number(-1).apply(Op::slt, signs));
  }
  return all;
}

void Coverage::for_each_block(const std::function<void(Expr, Expr, const Exprs&)>& visit) const {
  const auto step_along = [&](size_t axis, uint32_t step, const std::function<void(Expr)>& action) {
    image::repeat((end_[axis] - corner_[axis] + (step - 1)) / step, {}, [&](Expr trip, const Exprs&) {
      action(trip * step);
      return Exprs();
    });
  };
  step_along(1, block_.height, [&](Expr down) {
    step_along(0, block_.width,
               [&](Expr across) { visit(corner_[0] + across, corner_[1] + down, covered(across, down)); });
  });
}

}  // namespace lanewise::raster
