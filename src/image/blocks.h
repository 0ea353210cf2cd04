// Decodes the BC compressed formats. Shaders read a decoded copy of an image, which is made when the blocks are
// written.
#pragma once

#include <span>

#include "abi/image_state.h"

namespace lanewise::image {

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

// Holds a block's texels row by row, each in the low bytes of its element.
using BlockTexels = std::array<uint64_t, size_t{kBlockSide} * kBlockSide>;

// Describes a block-compressed format and how to decode it.
struct BlockFormat {
  std::string_view name;     // as in Vulkan
  uint32_t bytes;            // of one block
  std::string_view decoded;  // the name of a TexelFormat
  BlockTexels (*decode)(BlockReader);
};

std::span<const BlockFormat> block_formats();

// Says which blocks decode_blocks() decodes, along x, y and the slices. It refers to mipmap level 0 of both images.
struct BlockBox {
  std::array<uint32_t, 3> first;
  std::array<uint32_t, 3> count;
};
void decode_blocks(const BlockFormat& format, const ImageState& blocks, const ImageState& texels, const BlockBox& box);

}  // namespace lanewise::image
