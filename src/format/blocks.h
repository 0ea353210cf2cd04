// The BC compressed formats. Shaders read a decoded copy, which is made when the blocks are written.
#pragma once

#include <span>

#include "format/state.h"

namespace lanewise::format {

inline constexpr uint32_t kBlockSide = 4;

// Reads a block's fields in turn, from its lowest bit.
class BlockReader {
 public:
  explicit BlockReader(std::span<const std::byte> block);

  uint32_t take(uint32_t count) {
    const auto field = static_cast<uint32_t>(bits_ & ((uint64_t{1} << count) - 1));
    bits_ >>= count;
    return field;
  }

 private:
  __uint128_t bits_ = 0;
};

// Row by row, each in its low bytes.
using BlockTexels = std::array<uint64_t, size_t{kBlockSide} * kBlockSide>;

struct BlockFormat {
  std::string_view name;  // as in Vulkan
  uint32_t bytes;
  std::string_view decoded;  // the name of a TexelFormat
  BlockTexels (*decode)(BlockReader);
};

std::span<const BlockFormat> block_formats();

// The box is in blocks, within the first level of each image.
struct BlockBox {
  std::array<uint32_t, 3> first;
  std::array<uint32_t, 3> count;
};
void decode_blocks(const BlockFormat& format, const ImageState& blocks, const ImageState& texels, const BlockBox& box);

}  // namespace lanewise::format
