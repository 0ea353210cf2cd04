// Decodes BC1 to BC5, following the S3TC and RGTC chapters of the Khronos Data Format Specification.

#include "image/blocks.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <ranges>

#include "image/bptc.h"
#include "support/bits.h"

namespace lanewise::image {
namespace {

constexpr uint64_t kOpaque = 0xff000000;

// Says what the palette holds when the first colour is not greater than the second.
enum class Palette : uint8_t { always_four, may_be_black, may_be_clear };

// Returns the colour that is `step / steps` of the way from one 5:6:5 colour to another.
uint64_t colour_between(uint32_t from, uint32_t to, uint32_t step, uint32_t steps) {
  const auto channel = [&](uint32_t shift, uint32_t largest) {
    const uint32_t sum = (((from >> shift) & largest) * (steps - step)) + (((to >> shift) & largest) * step);
    const uint32_t whole = largest * steps;
    return ((sum * UINT8_MAX) + (whole / 2)) / whole;
  };
  return channel(11, 31) | (channel(5, 63) << 8) | (channel(0, 31) << 16) | kOpaque;
}

BlockTexels read_colours(BlockReader& block, Palette kind) {
  const uint32_t from = block.take(16);
  const uint32_t to = block.take(16);
  const auto between = [&](uint32_t step, uint32_t steps) { return colour_between(from, to, step, steps); };
  std::array palette = {between(0, 3), between(3, 3), between(1, 3), between(2, 3)};
  if (kind != Palette::always_four && from <= to) {
    palette[2] = between(1, 2);
    palette[3] = kind == Palette::may_be_black ? kOpaque : 0;
  }
  BlockTexels texels;
  for (uint64_t& texel : texels) texel = palette[block.take(2)];
  return texels;
}

// Decodes one channel, normalised to the range of `Result`.
template <class Result>
BlockTexels read_channel(BlockReader& block) {
  constexpr double kOne = std::is_signed_v<Result> ? INT8_MAX : UINT8_MAX;
  constexpr double kLeast = std::is_signed_v<Result> ? -1 : 0;
  const auto take_end = [&] { return std::is_signed_v<Result> ? sign_extend(block.take(8), 8) : block.take(8); };
  const int64_t first = take_end();
  const int64_t second = take_end();
  const double from = std::max(static_cast<double>(first) / kOne, kLeast);
  const double to = std::max(static_cast<double>(second) / kOne, kLeast);
  std::array<double, 8> palette = {from, to, 0, 0, 0, 0, kLeast, 1};
  const uint32_t steps = first > second ? 7 : 5;
  for (uint32_t step = 1; step < steps; ++step) palette[step + 1] = from + ((to - from) * step / steps);
  BlockTexels texels;
  for (uint64_t& texel : texels)
    texel = std::lrint(palette[block.take(3)] * std::numeric_limits<Result>::max()) & low_bits(8 * sizeof(Result));
  return texels;
}

BlockTexels with_alpha(BlockTexels colours, const BlockTexels& alphas) {
  for (size_t i = 0; i < colours.size(); ++i) colours[i] = (colours[i] & ~kOpaque) | (alphas[i] << 24);
  return colours;
}

template <Palette kKind>
BlockTexels decode_bc1(BlockReader block) {
  return read_colours(block, kKind);
}

BlockTexels decode_bc2(BlockReader block) {
  BlockTexels alphas;
  for (uint64_t& alpha : alphas) alpha = uint64_t{block.take(4)} * 0x11;
  return with_alpha(read_colours(block, Palette::always_four), alphas);
}

BlockTexels decode_bc3(BlockReader block) {
  const BlockTexels alphas = read_channel<uint8_t>(block);
  return with_alpha(read_colours(block, Palette::always_four), alphas);
}

template <class Result>
BlockTexels decode_bc4(BlockReader block) {
  return read_channel<Result>(block);
}

template <class Result>
BlockTexels decode_bc5(BlockReader block) {
  BlockTexels texels = read_channel<Result>(block);
  const BlockTexels greens = read_channel<Result>(block);
  for (size_t i = 0; i < texels.size(); ++i) texels[i] |= greens[i] << 16;
  return texels;
}

constexpr auto kFormats = std::to_array<BlockFormat>({
    {"BC1_RGB_UNORM_BLOCK", 8, "R8G8B8A8_UNORM", decode_bc1<Palette::may_be_black>},
    {"BC1_RGB_SRGB_BLOCK", 8, "R8G8B8A8_SRGB", decode_bc1<Palette::may_be_black>},
    {"BC1_RGBA_UNORM_BLOCK", 8, "R8G8B8A8_UNORM", decode_bc1<Palette::may_be_clear>},
    {"BC1_RGBA_SRGB_BLOCK", 8, "R8G8B8A8_SRGB", decode_bc1<Palette::may_be_clear>},
    {"BC2_UNORM_BLOCK", 16, "R8G8B8A8_UNORM", decode_bc2},
    {"BC2_SRGB_BLOCK", 16, "R8G8B8A8_SRGB", decode_bc2},
    {"BC3_UNORM_BLOCK", 16, "R8G8B8A8_UNORM", decode_bc3},
    {"BC3_SRGB_BLOCK", 16, "R8G8B8A8_SRGB", decode_bc3},
    {"BC4_UNORM_BLOCK", 8, "R16_UNORM", decode_bc4<uint16_t>},
    {"BC4_SNORM_BLOCK", 8, "R16_SNORM", decode_bc4<int16_t>},
    {"BC5_UNORM_BLOCK", 16, "R16G16_UNORM", decode_bc5<uint16_t>},
    {"BC5_SNORM_BLOCK", 16, "R16G16_SNORM", decode_bc5<int16_t>},
    {"BC6H_UFLOAT_BLOCK", 16, "R16G16B16A16_SFLOAT", decode_bc6h_unsigned},
    {"BC6H_SFLOAT_BLOCK", 16, "R16G16B16A16_SFLOAT", decode_bc6h_signed},
    {"BC7_UNORM_BLOCK", 16, "R8G8B8A8_UNORM", decode_bc7},
    {"BC7_SRGB_BLOCK", 16, "R8G8B8A8_SRGB", decode_bc7},
});

std::byte* address_in(const ImageState& image, size_t x, size_t y, size_t slice) {
  const ImageState::Level& level = image.levels[0];
  return image.memory + level.offset + (slice * level.slice_pitch) + (y * level.row_pitch) + (x * image.format.bytes);
}

// Writes a decoded block into the image, leaving out any texels that lie past its right or bottom edge.
void store_block(const BlockTexels& block, const ImageState& image, uint32_t left, uint32_t top, uint32_t slice) {
  for (uint32_t i = 0; i < block.size(); ++i) {
    const uint32_t x = left + (i % kBlockSide);
    const uint32_t y = top + (i / kBlockSide);
    if (x < image.levels[0].width && y < image.levels[0].height)
      std::memcpy(address_in(image, x, y, slice), &block[i], image.format.bytes);
  }
}

}  // namespace

BlockReader::BlockReader(std::span<const std::byte> block) { std::memcpy(&bits_, block.data(), block.size()); }

std::span<const BlockFormat> block_formats() { return kFormats; }

void decode_blocks(const BlockFormat& format, const ImageState& blocks, const ImageState& texels, const BlockBox& box) {
  const auto along = [&](size_t axis) { return std::views::iota(box.first[axis], box.first[axis] + box.count[axis]); };
  for (const uint32_t slice : along(2)) {
    for (const uint32_t y : along(1)) {
      for (const uint32_t x : along(0)) {
        const BlockReader block({address_in(blocks, x, y, slice), format.bytes});
        store_block(format.decode(block), texels, x * kBlockSide, y * kBlockSide, slice);
      }
    }
  }
}

}  // namespace lanewise::image
