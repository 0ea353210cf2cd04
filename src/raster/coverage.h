#pragma once

#include "raster/block.h"

namespace lanewise::raster {

// Within its pixel, in subpixels.
Expr sample_place(Expr sample, size_t axis, uint32_t samples);

// Which of a tile's samples a primitive covers.
class Coverage {
 public:
  // `primitive` is its offset.
  Coverage(Writer& writer, const Block& block, const FragmentState& state, Expr primitive, Exprs sample_indices);

  // Visits each block that may be covered, with the pixel at its top left and whether each lane has each sample.
  void for_each_block(const std::function<void(Expr x, Expr y, const Exprs& is_covered)>& visit) const;

 private:
  struct Line {
    Expr along_x;
    Expr along_y;
    Exprs starts;  // by sample: its value in each lane of the first block
  };

  Line line_of(size_t edge) const;
  Exprs covered(Expr across, Expr down) const;

  Writer& w_;
  const Block& block_;
  const FragmentState& state_;
  Expr primitive_;
  Exprs sample_indices_;
  Exprs begin_;  // of the pixels that it may cover, in x and y
  Exprs end_;
  Exprs corner_;  // of the first block, where a quad starts
  std::vector<Line> lines_;
};

}  // namespace lanewise::raster
