// Maps the lanes of a subgroup to the pixels that they draw.
#pragma once

#include <bit>

#include "graphics/raster/kernel_writer.h"

namespace lanewise::raster {

// A block is the rectangle of pixels that a subgroup draws at once. For tests and blending the lanes are arranged in
// rows, which are contiguous in memory. A shader that can observe the arrangement gets them in 2x2 quads instead.
class Block {
 public:
  Block(KernelWriter& writer, uint32_t lanes, bool has_quads)
      : width(1U << (std::bit_width(lanes) / 2)),
        height(lanes / width),
        has_quads_(has_quads),
        lane_(writer.query(Op::local_index)) {}

  Expr column() const { return lane_ & (width - 1); }
  Expr row() const { return lane_ / width; }
  Expr shaders_column() const { return has_quads_ ? ((quad() & (quads_in_row() - 1)) * 2) + (lane_ & 1) : column(); }
  Expr shaders_row() const { return has_quads_ ? (quad() / quads_in_row() * 2) + ((lane_ >> 1U) & 1) : row(); }

  // These move a value between the arrangement in rows and the shader's. All lanes must be active.
  Expr to_shader(Expr value) const { return moved(value, (shaders_row() * width) + shaders_column()); }
  Expr from_shader(Expr value) const {
    return moved(value, ((row() & -2) * width) + ((column() & -2) * 2) + ((row() & 1) * 2) + (column() & 1));
  }
  // Returns whether a lane must run the shader, which it must if any lane of its quad is live.
  Expr with_helpers(Expr is_live) const {
    if (!has_quads_) return is_live;
    return is_live.with(is_live.builder().emit(Op::reduce_cluster, {is_live}, {.index = 4, .combiner = Op::ior}));
  }

  const uint32_t width;
  const uint32_t height;

 private:
  uint32_t quads_in_row() const { return width / 2; }
  Expr quad() const { return lane_ >> 2U; }
  Expr moved(Expr value, Expr source) const {
    return has_quads_ && !known(value) ? value.apply(Op::shuffle, source) : value;
  }

  bool has_quads_;
  Expr lane_;
};

}  // namespace lanewise::raster
