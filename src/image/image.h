#pragma once

#include "image/texels.h"

namespace lanewise::image {

// Emits the reading and writing of an image's texels. A colour is four f32, or four i32.
class Image : public Texels {
 public:
  using Texels::Texels;

  // Holds the IR values that give the size and memory layout of one mipmap level.
  struct Level {
    std::array<Expr, 3> extent;  // width, height and slices; 0 if the image has no such level
    Expr offset;
    Expr row_pitch;
    Expr slice_pitch;
  };

  // Holds the IR values that say where a texel is, and whether it lies within the image.
  struct Place {
    Expr is_inside;
    Expr offset;  // in bytes from memory()
  };

  Level level(Expr index) const;
  Expr level_count() const;
  Expr samples() const;
  Expr memory() const;
  Place place(const Level& level, std::span<const Expr> position, Expr sample) const;

  // Loads a texel's undecoded words. Outside the image they are all zero, so each stored channel then decodes to 0.
  Exprs words_at(const Place& place, const Attributes& attributes = {}) const;
  Exprs read(const Place& place, Type type, const Attributes& attributes = {}) const {
    return decode(words_at(place, attributes), type);
  }
  void write(const Place& place, std::span<const Expr> colour, const Attributes& attributes = {}) const;
};

}  // namespace lanewise::image
