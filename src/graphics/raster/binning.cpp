#include "graphics/raster/binning.h"

#include <utility>

namespace lanewise::raster {
namespace {

// A primitive misses the tile if even the tile's most favourable corner is outside one of its edges.
bool may_touch(const Primitive& primitive, const Box& tile) {
  return std::ranges::all_of(primitive.edges, [&](const Edge& edge) {
    const int64_t x = edge.a > 0 ? tile.right : tile.left;
    const int64_t y = edge.b > 0 ? tile.bottom : tile.top;
    return (((edge.a * x) + (edge.b * y)) * kSubpixels) + edge.c >= 0;
  });
}

}  // namespace

void Binner::sort(std::span<const Primitive> primitives, Bins& out) {
  entries_.clear();
  out.bins.clear();
  uint32_t offset = 0;
  for (const Primitive& primitive : primitives) {
    const Box& box = primitive.box;
    const bool is_large = box.right - box.left > kTileSide / 4 && box.bottom - box.top > kTileSide / 4;
    for_each_tile(box, [&](uint32_t tile) {
      if (is_large && !may_touch(primitive, box_of_tile(tile))) return;
      entries_.push_back({tile, offset});
      if (counts_[tile]++ == 0) out.bins.push_back({tile});
    });
    offset += sizeof(Primitive);
  }

  // From here on, counts_[tile] is the index in `out.storage` at which the tile's next primitive goes.
  out.storage.resize(entries_.size());
  uint32_t start = 0;
  for (Bins::Bin& bin : out.bins) {
    bin.primitives = std::span(out.storage).subspan(start, std::exchange(counts_[bin.tile], start));
    start += static_cast<uint32_t>(bin.primitives.size());
  }
  for (const Entry& entry : entries_) out.storage[counts_[entry.tile]++] = entry.primitive;
  for (const Bins::Bin& bin : out.bins) counts_[bin.tile] = 0;
}

}  // namespace lanewise::raster
