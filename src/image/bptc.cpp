#include "image/bptc.h"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <vector>

#include "support/bits.h"

namespace lanewise::image {
namespace {

// Says how a block's texels are divided among subsets, each of which has two endpoints.
struct Partition {
  uint32_t subsets = 0;  // two bits for each texel
  // These are texel numbers. Each subset has one anchor texel, whose interpolation weight is stored without its top
  // bit. The first subset's anchor is texel 0.
  uint8_t second_anchor = 0;
  uint8_t third_anchor = 0;

  size_t subset_of(size_t texel) const { return (subsets >> (2 * texel)) & 3; }
  bool is_anchor(size_t texel) const { return texel == 0 || texel == second_anchor || texel == third_anchor; }
};

constexpr std::array<Partition, 64> kInTwo = {
    {{0x50505050, 15}, {0x40404040, 15}, {0x54545454, 15}, {0x54505040, 15}, {0x50404000, 15}, {0x55545450, 15},
     {0x55545040, 15}, {0x54504000, 15}, {0x50400000, 15}, {0x55555450, 15}, {0x55544000, 15}, {0x54400000, 15},
     {0x55555440, 15}, {0x55550000, 15}, {0x55555500, 15}, {0x55000000, 15}, {0x55150100, 15}, {0x00004054, 2},
     {0x15010000, 8},  {0x00405054, 2},  {0x00004050, 2},  {0x15050100, 8},  {0x05010000, 8},  {0x40505054, 15},
     {0x00404050, 2},  {0x05010100, 8},  {0x14141414, 2},  {0x05141450, 2},  {0x01155440, 8},  {0x00555500, 8},
     {0x15014054, 2},  {0x05414150, 2},  {0x44444444, 15}, {0x55005500, 15}, {0x11441144, 6},  {0x05055050, 8},
     {0x05500550, 2},  {0x11114444, 8},  {0x41144114, 15}, {0x44111144, 15}, {0x15055054, 2},  {0x01055040, 8},
     {0x05041050, 2},  {0x05455150, 2},  {0x14414114, 2},  {0x50050550, 15}, {0x41411414, 15}, {0x00141400, 6},
     {0x00041504, 6},  {0x00105410, 2},  {0x10541000, 6},  {0x04150400, 8},  {0x50410514, 15}, {0x41051450, 15},
     {0x05415014, 2},  {0x14054150, 2},  {0x41050514, 15}, {0x41505014, 15}, {0x40011554, 15}, {0x54150140, 15},
     {0x50505500, 15}, {0x00555050, 2},  {0x15151010, 2},  {0x54540404, 15}}};

constexpr std::array<Partition, 64> kInThree = {
    {{0xaa685050, 3, 15},  {0x6a5a5040, 3, 8},   {0x5a5a4200, 15, 8},  {0x5450a0a8, 15, 3}, {0xa5a50000, 8, 15},
     {0xa0a05050, 3, 15},  {0x5555a0a0, 15, 3},  {0x5a5a5050, 15, 8},  {0xaa550000, 8, 15}, {0xaa555500, 8, 15},
     {0xaaaa5500, 6, 15},  {0x90909090, 6, 15},  {0x94949494, 6, 15},  {0xa4a4a4a4, 5, 15}, {0xa9a59450, 3, 15},
     {0x2a0a4250, 3, 8},   {0xa5945040, 3, 15},  {0x0a425054, 3, 8},   {0xa5a5a500, 8, 15}, {0x55a0a0a0, 15, 3},
     {0xa8a85454, 3, 15},  {0x6a6a4040, 3, 8},   {0xa4a45000, 6, 15},  {0x1a1a0500, 10, 8}, {0x0050a4a4, 5, 3},
     {0xaaa59090, 8, 15},  {0x14696914, 8, 6},   {0x69691400, 6, 10},  {0xa08585a0, 8, 15}, {0xaa821414, 5, 15},
     {0x50a4a450, 15, 10}, {0x6a5a0200, 15, 8},  {0xa9a58000, 8, 15},  {0x5090a0a8, 15, 3}, {0xa8a09050, 3, 15},
     {0x24242424, 5, 10},  {0x00aa5500, 6, 10},  {0x24924924, 10, 8},  {0x24499224, 8, 9},  {0x50a50a50, 15, 10},
     {0x500aa550, 15, 6},  {0xaaaa4444, 3, 15},  {0x66660000, 15, 8},  {0xa5a0a5a0, 5, 15}, {0x50a050a0, 15, 3},
     {0x69286928, 15, 6},  {0x44aaaa44, 15, 6},  {0x66666600, 15, 8},  {0xaa444444, 3, 15}, {0x54a854a8, 15, 3},
     {0x95809580, 5, 15},  {0x96969600, 5, 15},  {0xa85454a8, 5, 15},  {0x80959580, 8, 15}, {0xaa141414, 5, 15},
     {0x96960000, 10, 15}, {0xaaaa1414, 5, 15},  {0xa05050a0, 10, 15}, {0xa0a5a5a0, 8, 15}, {0x96000000, 13, 15},
     {0x40804080, 15, 3},  {0xa9a8a9a8, 12, 15}, {0xaaaaaa44, 3, 15},  {0x2a4a5254, 3, 8}}};

using Colour = std::array<int32_t, 4>;
using Weights = std::array<int32_t, std::tuple_size_v<BlockTexels>>;  // of the second endpoint, in 64ths

Weights read_weights(BlockReader& block, uint32_t bits, const Partition& partition) {
  const uint32_t steps = (1U << bits) - 1;
  Weights weights;
  for (size_t i = 0; i < weights.size(); ++i)
    weights[i] =
        static_cast<int32_t>(((block.take(partition.is_anchor(i) ? bits - 1 : bits) * 64) + (steps / 2)) / steps);
  return weights;
}

int32_t mix(int32_t from, int32_t to, int32_t weight) { return ((from * (64 - weight)) + (to * weight) + 32) >> 6; }

// Describes how one mode of BC7 lays out a block. `subsets` is the number of subsets, and each other member gives the
// width in bits of the field that it names.
struct Bc7Mode {
  size_t subsets;
  uint32_t partition;
  uint32_t rotation;
  uint32_t index_selection;
  uint32_t colour;
  uint32_t alpha;
  uint32_t endpoint_low_bit;
  uint32_t subset_low_bit;
  uint32_t index;
  uint32_t second_index;
};

constexpr auto kBc7Modes = std::to_array<Bc7Mode>({
    {3, 4, 0, 0, 4, 0, 1, 0, 3, 0},
    {2, 6, 0, 0, 6, 0, 0, 1, 3, 0},
    {3, 6, 0, 0, 5, 0, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 0, 2, 0},
    {1, 0, 2, 1, 5, 6, 0, 0, 2, 3},
    {1, 0, 2, 0, 7, 8, 0, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 0, 4, 0},
    {2, 6, 0, 0, 5, 5, 1, 0, 2, 0},
});

std::array<Colour, 6> read_endpoints(BlockReader& block, const Bc7Mode& mode) {
  std::array<Colour, 6> all{};
  const std::span<Colour> ends = std::span(all).first(2 * mode.subsets);
  const std::array bits = {mode.colour, mode.colour, mode.colour, mode.alpha};
  for (size_t channel = 0; channel < bits.size(); ++channel) {
    for (Colour& end : ends) end[channel] = static_cast<int32_t>(block.take(bits[channel]));
  }
  const uint32_t extra = mode.endpoint_low_bit + mode.subset_low_bit;
  uint32_t low_bit = 0;
  for (size_t i = 0; i < ends.size(); ++i) {
    if (mode.endpoint_low_bit != 0 || i % 2 == 0) low_bit = block.take(extra);
    for (size_t channel = 0; channel < bits.size(); ++channel) {
      const uint32_t width = bits[channel] + extra;
      const uint32_t top = ((ends[i][channel] << extra) | low_bit) << (8 - width);
      ends[i][channel] = bits[channel] == 0 ? UINT8_MAX : static_cast<int32_t>(top | (top >> width));
    }
  }
  return all;
}

// Lists the fields that follow the mode's number in a BC6H block. Each item names a channel, one of the endpoints w, x,
// y and z, and a bit or a range of bits. So "rw0-9" is bits 0 to 9 of the first endpoint's red.
struct Bc6Layout {
  uint32_t number;
  std::string_view fields;
};

// clang-format off
constexpr auto kBc6Layouts = std::to_array<Bc6Layout>({
    {0, "gy4 by4 bz4 rw0-9 gw0-9 bw0-9 rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 ry0-4 bz2 rz0-4 bz3"},
    {1, "gy5 gz4-5 rw0-6 bz0-1 by4 gw0-6 by5 bz2 gy4 bw0-6 bz3 bz5-4 rx0-5 gy0-3 gx0-5 gz0-3 bx0-5 by0-3 ry0-5 rz0-5"},
    {2, "rw0-9 gw0-9 bw0-9 rx0-4 rw10 gy0-3 gx0-3 gw10 bz0 gz0-3 bx0-3 bw10 bz1 by0-3 ry0-4 bz2 rz0-4 bz3"},
    {6, "rw0-9 gw0-9 bw0-9 rx0-3 rw10 gz4 gy0-3 gx0-4 gw10 gz0-3 bx0-3 bw10 bz1 by0-3 ry0-3 bz0 bz2 rz0-3 gy4 bz3"},
    {10, "rw0-9 gw0-9 bw0-9 rx0-3 rw10 by4 gy0-3 gx0-3 gw10 bz0 gz0-3 bx0-4 bw10 by0-3 ry0-3 bz1-2 rz0-3 bz4-3"},
    {14, "rw0-8 by4 gw0-8 gy4 bw0-8 bz4 rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 ry0-4 bz2 rz0-4 bz3"},
    {18, "rw0-7 gz4 by4 gw0-7 bz2 gy4 bw0-7 bz3-4 rx0-5 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 ry0-5 rz0-5"},
    {22, "rw0-7 bz0 by4 gw0-7 gy5-4 bw0-7 gz5 bz4 rx0-4 gz4 gy0-3 gx0-5 gz0-3 bx0-4 bz1 by0-3 ry0-4 bz2 rz0-4 bz3"},
    {26, "rw0-7 bz1 by4 gw0-7 by5 gy4 bw0-7 bz5-4 rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-5 by0-3 ry0-4 bz2 rz0-4 bz3"},
    {30, "rw0-5 gz4 bz0-1 by4 gw0-5 gy5 by5 bz2 gy4 bw0-5 gz5 bz3 bz5-4 rx0-5 gy0-3 gx0-5 gz0-3 bx0-5 by0-3 ry0-5 rz0-5"},
    {3, "rw0-9 gw0-9 bw0-9 rx0-9 gx0-9 bx0-9"},
    {7, "rw0-9 gw0-9 bw0-9 rx0-8 rw10 gx0-8 gw10 bx0-8 bw10"},
    {11, "rw0-9 gw0-9 bw0-9 rx0-7 rw11-10 gx0-7 gw11-10 bx0-7 bw11-10"},
    {15, "rw0-9 gw0-9 bw0-9 rx0-3 rw15-10 gx0-3 gw15-10 bx0-3 bw15-10"},
});
// clang-format on

// Describes how one mode of BC6H lays out the bits of its endpoints.
struct Bc6Mode {
  // Says which bit of which endpoint's channel a bit of the block supplies.
  struct Bit {
    size_t endpoint;
    size_t channel;
    int32_t position;
  };

  std::vector<Bit> bits;  // none in a reserved mode
  std::array<Colour, 4> widths{};
};

std::array<Bc6Mode, 32> parse_bc6_modes() {
  std::array<Bc6Mode, 32> modes;
  for (const auto& [number, fields] : kBc6Layouts) {
    Bc6Mode& mode = modes.at(number);
    for (const auto field : std::views::split(fields, ' ')) {
      Bc6Mode::Bit bit{std::string_view("wxyz").find(field[1]), std::string_view("rgb").find(field[0]), 0};
      const char* dash = std::from_chars(field.begin() + 2, field.end(), bit.position).ptr;
      int32_t last = bit.position;
      if (dash != field.end()) std::from_chars(dash + 1, field.end(), last);
      mode.widths.at(bit.endpoint).at(bit.channel) += std::abs(last - bit.position) + 1;
      for (; bit.position != last; bit.position += last > bit.position ? 1 : -1) mode.bits.push_back(bit);
      mode.bits.push_back(bit);
    }
  }
  return modes;
}

// Scales an endpoint of `width` bits to sixteen bits.
int32_t widened(int32_t value, int32_t width, bool is_signed) {
  if (width == 16) return value;
  const int32_t bits = is_signed ? width - 1 : width;
  const int32_t one = is_signed ? 1 << 15 : 1 << 16;
  const int32_t size = std::abs(value);
  if (size == 0) return 0;
  const int32_t result = size >= (1 << bits) - 1 ? one - 1 : ((size * one) + (one / 2)) >> bits;
  return value < 0 ? -result : result;
}

std::array<Colour, 4> read_endpoints(BlockReader& block, const Bc6Mode& mode, bool is_signed) {
  std::array<Colour, 4> stored{};
  for (const auto& [endpoint, channel, position] : mode.bits)
    stored[endpoint][channel] |= static_cast<int32_t>(block.take(1) << position);
  const int32_t width = mode.widths[0][0];
  std::array<Colour, 4> ends{};
  for (size_t i = 0; i < ends.size() && mode.widths[i][0] != 0; ++i) {
    for (size_t channel = 0; channel < 3; ++channel) {
      // An endpoint with fewer bits than the first endpoint is stored as a signed difference from that first one.
      const int32_t own_width = mode.widths[i][channel];
      const uint64_t bits = sign_extend(stored[i][channel], own_width) + (own_width < width ? stored[0][channel] : 0);
      const auto value = static_cast<int32_t>(is_signed ? sign_extend(bits, width) : bits & low_bits(width));
      ends[i][channel] = widened(value, width, is_signed);
    }
  }
  return ends;
}

BlockTexels decode_bc6h(BlockReader block, bool is_signed) {
  static const std::array<Bc6Mode, 32> kModes = parse_bc6_modes();
  constexpr uint64_t kOpaqueBlack = uint64_t{0x3c00} << 48;
  uint32_t number = block.take(2);
  if (number > 1) number |= block.take(3) << 2;
  const Bc6Mode& mode = kModes.at(number);
  BlockTexels texels;
  texels.fill(kOpaqueBlack);
  if (mode.bits.empty()) return texels;

  const std::array<Colour, 4> ends = read_endpoints(block, mode, is_signed);
  const bool has_two = mode.widths[2][0] != 0;
  const Partition partition = has_two ? kInTwo.at(block.take(5)) : Partition();
  const Weights weights = read_weights(block, has_two ? 3 : 4, partition);
  for (size_t i = 0; i < texels.size(); ++i) {
    const size_t first = 2 * partition.subset_of(i);
    for (size_t channel = 0; channel < 3; ++channel) {
      const int32_t value = mix(ends[first][channel], ends[first + 1][channel], weights[i]);
      const uint64_t size = (std::abs(value) * 31) >> (is_signed ? 5 : 6);
      texels[i] |= (size | (value < 0 ? 0x8000 : 0)) << (16 * channel);
    }
  }
  return texels;
}

}  // namespace

BlockTexels decode_bc6h_unsigned(BlockReader block) { return decode_bc6h(block, false); }
BlockTexels decode_bc6h_signed(BlockReader block) { return decode_bc6h(block, true); }

BlockTexels decode_bc7(BlockReader block) {
  size_t number = 0;
  while (number < kBc7Modes.size() && block.take(1) == 0) ++number;
  BlockTexels texels{};
  if (number == kBc7Modes.size()) return texels;

  const Bc7Mode& mode = kBc7Modes[number];
  const uint32_t shape = block.take(mode.partition);
  const Partition partition = std::array{Partition(), kInTwo.at(shape), kInThree.at(shape)}.at(mode.subsets - 1);
  const uint32_t rotation = block.take(mode.rotation);
  const bool swaps_indices = block.take(mode.index_selection) != 0;
  const std::array<Colour, 6> ends = read_endpoints(block, mode);
  Weights of_colour = read_weights(block, mode.index, partition);
  Weights of_alpha = mode.second_index != 0 ? read_weights(block, mode.second_index, partition) : of_colour;
  if (swaps_indices) std::swap(of_colour, of_alpha);
  for (size_t i = 0; i < texels.size(); ++i) {
    const size_t first = 2 * partition.subset_of(i);
    Colour colour;
    for (size_t channel = 0; channel < colour.size(); ++channel)
      colour[channel] = mix(ends[first][channel], ends[first + 1][channel], channel == 3 ? of_alpha[i] : of_colour[i]);
    if (rotation != 0) std::swap(colour[3], colour[rotation - 1]);
    for (size_t channel = 0; channel < colour.size(); ++channel)
      texels[i] |= static_cast<uint64_t>(colour[channel]) << (8 * channel);
  }
  return texels;
}

}  // namespace lanewise::image
