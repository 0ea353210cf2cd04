#include "tools/sweep/elements.h"

#include <fmt/format.h>

#include <cstring>

#include "support/bits.h"
#include "tools/sweep/marks.h"

namespace lanewise::sweep {
namespace {

ByteRanges union_of(const ByteRanges& a, const ByteRanges& b) {
  ByteRanges all;
  std::ranges::merge(a, b, std::back_inserter(all), {}, &ByteRange::offset, &ByteRange::offset);
  ByteRanges joined;
  for (const ByteRange range : all) {
    if (joined.empty() || joined.back().end() < range.offset) joined.push_back(range);
    joined.back().size = std::max(joined.back().end(), range.end()) - joined.back().offset;
  }
  return joined;
}

Bits bits_at(std::span<const std::byte> bytes, uint64_t index, size_t size) {
  Bits bits = 0;
  std::memcpy(&bits, &bytes[index], size);
  return bits;
}

}  // namespace

Elements::Elements(const MemoryRegion& region, const Accesses& expected, const Accesses& actual)
    : region_(region),
      ranges_(union_of(expected.writes, actual.writes)),
      expected_(side_of(expected)),
      actual_(side_of(actual)) {}

Elements::Side Elements::side_of(const Accesses& accesses) const {
  Side side{gather(region_.bytes, ranges_)};
  side.marks.resize(side.values.size());
  ByteRanges places;
  auto holder = ranges_.begin();
  uint64_t index = 0;
  for (const ByteRange range : accesses.writes) {
    for (; holder->end() < range.end(); ++holder) index += holder->size;
    places.push_back({index + (range.offset - holder->offset), range.size});
  }
  scatter(accesses.values, places, side.values);
  scatter(accesses.marks, places, side.marks);
  return side;
}

std::byte Elements::mark_at(size_t index) const {
  return expected_.marks[index] != std::byte{0} ? expected_.marks[index] : actual_.marks[index];
}

// If part of a value was overwritten, the rest is compared as bytes.
Element Elements::value_at(size_t index, ByteRange rest) const {
  const std::byte first = mark_at(index);
  const size_t size = byte_size(mark::type_in(first));
  bool is_whole = rest.offset % std::min(size, sizeof(uint32_t)) == 0 && size <= rest.size;
  for (size_t i = 1; is_whole && i < size; ++i) is_whole = mark_at(index + i) == first;
  const Type type = is_whole ? mark::type_in(first) : Type::i8;
  return {rest.offset,
          type,
          static_cast<uint32_t>(first),
          bits_at(actual_.values, index, byte_size(type)),
          bits_at(expected_.values, index, byte_size(type)),
          actual_.marks[index],
          expected_.marks[index]};
}

Element Elements::channel_at(size_t index, uint64_t offset, uint32_t channel) const {
  const Channel& about = region_.image->format.channels[channel];
  const auto read = [&](const Side& side) {
    const unsigned skipped = about.first_bit % 8;
    const Bits around = bits_at(side.values, index + (about.first_bit / 8), divide_up(skipped + about.bits, 8U));
    const Bits bits = (around >> skipped) & low_bits(about.bits);
    const bool is_signed = about.encoding == Encoding::snorm || about.encoding == Encoding::sint;
    return is_signed ? static_cast<Bits>(sign_extend(bits, about.bits)) : bits;
  };
  Element element{
      offset, Type::i64, channel, read(actual_), read(expected_), actual_.marks[index], expected_.marks[index]};
  if (about.encoding == Encoding::sfloat) {
    element.type = about.bits == 16 ? Type::f16 : Type::f32;
  } else {
    element.is_rounded = about.encoding != Encoding::uint && about.encoding != Encoding::sint;
  }
  return element;
}

void Elements::for_each(const std::function<void(const Element&)>& visit) const {
  size_t index = 0;
  for (const ByteRange range : ranges_) {
    for (uint64_t offset = range.offset; offset < range.end();) {
      uint32_t size = 0;
      if (const ImageState* image = region_.image) {
        for (uint32_t channel = 0; channel < image->format.channels.size(); ++channel) {
          if (image->format.channels[channel].bits != 0) visit(channel_at(index, offset, channel));
        }
        size = image->format.bytes;
      } else {
        const Element element = value_at(index, {offset, range.end() - offset});
        visit(element);
        size = byte_size(element.type);
      }
      offset += size;
      index += size;
    }
  }
}

std::string place_of(const MemoryRegion& region, const Element& element) {
  if (region.image == nullptr)
    return fmt::format("element {} of {}", element.offset / byte_size(element.type), region.label());
  const ImageState& image = *region.image;
  const ImageState::Level& level = image.levels[0];
  uint64_t rest = element.offset - level.offset;
  const auto take = [&](uint64_t pitch) { return pitch != 0 ? std::exchange(rest, rest % pitch) / pitch : 0; };
  const uint64_t slice = take(level.slices > 1 ? level.slice_pitch : 0);
  const uint64_t row = take(level.height > 1 ? level.row_pitch : 0);
  const uint64_t column = take(uint64_t{image.format.bytes} * image.samples);
  return fmt::format("channel {} of texel ({}, {}, {}) of {}", "RGBA"[element.source], column, row, slice,
                     region.label());
}

std::string text_of(Type type, Bits bits) {
  if (is_float(type)) return fmt::format("{:.{}g}", to_double(type, bits), type == Type::f64 ? 17 : 9);
  return fmt::to_string(static_cast<int64_t>(bits));
}

}  // namespace lanewise::sweep
