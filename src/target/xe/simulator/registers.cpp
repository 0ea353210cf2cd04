#include "target/xe/simulator/registers.h"

#include <algorithm>

namespace lanewise::xe::sim {
namespace {

// Says where one register file lies among the bytes of a simulated thread's registers.
struct Layout {
  File file;
  uint32_t first;
  uint32_t size;
  std::string_view name;
};

constexpr std::array<Layout, 7> kLayouts = {{
    {File::general, 0, kGeneralBytes, "r{}"},
    {File::address, kAddress, kRegisterBytes, "a0"},
    {File::accumulator, kAccumulators, kAccumulatorBytes, "acc{}"},
    {File::flag, kFlags, 8, "a flag"},
    {File::channel_enable, kChannelEnable, 4, "ce"},
    {File::state, kState, 16, "sr0"},
    {File::control, kControl, 12, "cr0"},
}};

Region region_of(const Operand& operand, const Strides& strides, uint32_t channels) {
  Region region{.type = operand.type, .channels = static_cast<uint8_t>(channels)};
  if (const auto* layout = std::ranges::find(kLayouts, operand.file, &Layout::file); layout != kLayouts.end())
    region.first = static_cast<uint16_t>(layout->first + operand.byte);

  const uint32_t size = size_of(operand.type);
  const uint32_t width = strides.width == 0 ? channels : strides.width;
  bool is_scalar = true;
  bool is_packed = true;
  for (uint32_t channel = 0; channel < channels; ++channel) {
    const uint32_t offset = (channel / width * strides.vertical + channel % width * strides.horizontal) * size;
    // An offset that is clamped here is already far beyond what a legal region can span.
    region.offsets[channel] = static_cast<uint8_t>(std::min<uint32_t>(offset, UINT8_MAX));
    is_scalar &= offset == 0;
    is_packed &= offset == channel * size;
  }
  region.shape = is_scalar ? Region::Shape::scalar : is_packed ? Region::Shape::packed : Region::Shape::other;
  return region;
}

}  // namespace

uint32_t Region::extent() const { return std::ranges::max(offsets) + size_of(type); }

Region source_region(const Operand& operand, uint32_t channels) {
  return region_of(operand, operand.strides, channels);
}

Region result_region(const Operand& operand, uint32_t channels) {
  return region_of(operand, {operand.strides.horizontal, 1, 0}, channels);
}

uint32_t size_of(File file) {
  const auto* layout = std::ranges::find(kLayouts, file, &Layout::file);
  return layout == kLayouts.end() ? 0 : layout->size;
}

void Footprint::add(uint32_t first, uint32_t bytes) {
  while (bytes != 0) {
    const uint32_t row = first / kRegisterBytes;
    const uint32_t count = std::min(bytes, kRegisterBytes - first % kRegisterBytes);
    if (!rows_[row]) parts_.push_back({row, 0});
    rows_[row] = true;
    std::ranges::find(parts_, row, &Part::row)->bytes |= low_bits(count) << first % kRegisterBytes;
    first += count;
    bytes -= count;
  }
}

void Footprint::add(const Region& region) {
  if (region.shape != Region::Shape::other) return add(region.first, region.extent());
  for (uint32_t channel = 0; channel < region.channels; ++channel) add(region.byte_of(channel), size_of(region.type));
}

Footprint::Rows Footprint::overlap(const Footprint& other) const {
  Rows rows;
  for (const Part& part : parts_)
    for (const Part& other_part : other.parts_)
      if (part.row == other_part.row && (part.bytes & other_part.bytes) != 0) rows[part.row] = true;
  return rows;
}

Footprint::Rows rows_between(uint32_t first_byte, uint32_t end_byte) {
  Footprint::Rows rows;
  for (uint32_t byte = first_byte; byte < end_byte; byte += kRegisterBytes) rows[byte / kRegisterBytes] = true;
  return rows;
}

std::string name_of_first(const Footprint::Rows& rows) {
  uint32_t row = 0;
  while (!rows[row]) ++row;
  const Layout& layout = *std::prev(std::ranges::upper_bound(kLayouts, row * kRegisterBytes, {}, &Layout::first));
  return fmt::format(fmt::runtime(layout.name), row - layout.first / kRegisterBytes);
}

}  // namespace lanewise::xe::sim
