#include "image/image.h"

namespace lanewise::image {

Expr Image::level_count() const { return field(offsetof(ImageState, level_count)); }
Expr Image::samples() const { return field(offsetof(ImageState, samples)); }
Expr Image::memory() const { return field(offsetof(ImageState, memory), Type::ptr); }

Image::Level Image::level(Expr index) const {
  using Stored = ImageState::Level;
  const Expr beyond = index.apply(Op::umin, kMaxImageLevels - 1) * sizeof(Stored);
  const auto get = [&](size_t offset) { return field(offsetof(ImageState, levels) + offset, beyond); };
  return {{select(index < kMaxImageLevels, get(offsetof(Stored, width)), 0), get(offsetof(Stored, height)),
           get(offsetof(Stored, slices))},
          get(offsetof(Stored, offset)),
          get(offsetof(Stored, row_pitch)),
          get(offsetof(Stored, slice_pitch))};
}

Image::Place Image::place(const Level& level, std::span<const Expr> position, Expr sample) const {
  Expr is_inside = sample < samples();
  for (size_t axis = 0; axis < 3; ++axis) is_inside = is_inside & (position[axis] < level.extent[axis]);
  const Expr row = level.offset + (position[2] * level.slice_pitch) + (position[1] * level.row_pitch);
  return {is_inside, row + (((position[0] * samples()) + sample) * texel_bytes())};
}

Exprs Image::words_at(const Place& place, const Attributes& attributes) const {
  const Expr base = memory();
  return when(place.is_inside, zeros(), [&] { return load(base, place.offset, attributes); });
}

void Image::write(const Place& place, std::span<const Expr> colour, const Attributes& attributes) const {
  const Exprs words = encode(colour);
  const Expr base = memory();
  when(place.is_inside, [&] { store(base, place.offset, words, attributes); });
}

}  // namespace lanewise::image
