// Binning sorts primitives into the tiles of the framebuffer that they may touch. It works on one chunk at a time,
// which is a batch of one draw's primitives (see scene.h).
#pragma once

#include <span>

#include "graphics/raster/records.h"

namespace lanewise::raster {

inline constexpr uint32_t kTilesInRow = kMaxExtent / kTileSide;
inline constexpr uint32_t kMostTiles = kTilesInRow * kTilesInRow;

inline Box box_of_tile(uint32_t tile) {
  const auto left = static_cast<int32_t>(tile % kTilesInRow) * kTileSide;
  const auto top = static_cast<int32_t>(tile / kTilesInRow) * kTileSide;
  return {left, top, left + kTileSide, top + kTileSide};
}

void for_each_tile(const Box& box, const std::invocable<uint32_t> auto& visit) {
  const auto tile_of = [](int32_t pixel) { return static_cast<uint32_t>(pixel) / kTileSide; };
  for (uint32_t y = tile_of(box.top); y <= tile_of(box.bottom - 1); ++y) {
    for (uint32_t x = tile_of(box.left); x <= tile_of(box.right - 1); ++x) visit((y * kTilesInRow) + x);
  }
}

// Holds a chunk's primitives, grouped by tile. Within a tile they keep their order.
struct Bins {
  // Lists the primitives of one chunk that may touch one tile.
  struct Bin {
    uint32_t tile;
    std::span<uint32_t> primitives;  // byte offsets into the chunk's primitives
  };

  std::vector<Bin> bins;
  std::vector<uint32_t> storage;
};

// Sorts primitives into bins. That takes time in proportion to the tiles that the primitives touch, whatever the
// framebuffer's size.
class Binner {
 public:
  void sort(std::span<const Primitive> primitives, Bins& out);

 private:
  // Records that a primitive may touch a tile, before the records are sorted into bins.
  struct Entry {
    uint32_t tile;
    uint32_t primitive;
  };

  std::vector<Entry> entries_;
  std::array<uint32_t, kMostTiles> counts_{};  // zeros between calls
};

}  // namespace lanewise::raster
