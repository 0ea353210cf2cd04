// Emits the rasterisation proper: the loop over a tile's blocks, and the test of each sample against the edges.
#pragma once

#include "graphics/raster/block.h"

namespace lanewise::raster {

// Returns a sample's position within its pixel along one axis, in subpixels.
Expr sample_place(Expr sample, size_t axis, uint32_t samples);

// Emits the code that finds which samples of a tile a primitive covers.
class Coverage {
 public:
  // `primitive` is the byte offset of the primitive's record.
  Coverage(KernelWriter& writer, const Block& block, const FragmentState& state, Expr primitive, Exprs sample_indices);

  // Visits each block that may be covered. It passes the block's top left pixel and, for each sample, whether it is
  // covered in each lane.
  void for_each_block(const std::function<void(Expr x, Expr y, const Exprs& is_covered)>& visit) const;

 private:
  // Holds an edge's function in 32 bits: its change from one pixel to the next, and its first values.
  struct EdgeFunction {
    Expr along_x;
    Expr along_y;
    Exprs starts;  // for each sample, the edge function in each lane of the first block
  };

  EdgeFunction function_of(size_t edge) const;
  Exprs covered(Expr across, Expr down) const;

  KernelWriter& w_;
  const Block& block_;
  const FragmentState& state_;
  Expr primitive_;
  Exprs sample_indices_;
  Exprs begin_;   // x and y of the first pixel that the primitive may cover
  Exprs end_;     // x and y just past the last such pixel
  Exprs corner_;  // the top left of the first block, aligned to a quad
  std::vector<EdgeFunction> edges_;
};

}  // namespace lanewise::raster
