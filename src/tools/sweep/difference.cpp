// Integers must be equal. A float may differ by the tolerance times its magnitude.
//
// That is too strict for a sum whose terms cancelled, which is near zero but has the rounding errors of those terms.
// Their magnitude is not known, so it is estimated from the other results. The estimates are medians, since buffers
// often hold huge sentinel values that mean "none", and those must not excuse a wrong result.

#include "tools/sweep/difference.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "support/bits.h"

namespace lanewise::sanitizer {
namespace {

// A difference between two floats is taken for a rounding error if it is between these multiples of one ULP (unit in
// the last place) of a typical value in the results.
constexpr double kLeastRounding = 1.0 / 1024;
constexpr double kMostRounding = 64;

// An element is one value in a buffer or one channel of a texel, as the two runs left it.
struct Element {
  uint64_t offset;
  Type type;
  uint32_t source;  // This identifies the component of the store that wrote the value, or the channel of the texel.
  Bits actual;
  Bits expected;
  bool is_rounded = false;  // This is set for a float that the image's format has rounded to a few bits.
};

Bits bits_at(std::span<const std::byte> bytes, uint64_t offset, size_t size) {
  Bits bits = 0;
  std::memcpy(&bits, &bytes[offset], size);
  return bits;
}

// Returns the type of the value that was stored here. If part of a value was overwritten, the rest is compared as
// bytes.
Type type_at(std::span<const std::byte> marks, uint64_t offset) {
  const Type type = mark::type_in(marks[offset]);
  const size_t size = byte_size(type);
  const bool is_whole = offset % std::min(size, sizeof(uint32_t)) == 0 && size <= marks.size() - offset &&
                        std::ranges::count(marks.subspan(offset, size), marks[offset]) == static_cast<ptrdiff_t>(size);
  return is_whole ? type : Type::i8;
}

Element channel_at(const Results& results, uint64_t texel, uint32_t index) {
  const Channel& channel = results.region.image->format.channels[index];
  const auto read = [&](std::span<const std::byte> bytes) {
    const unsigned skipped = channel.first_bit % 8;
    const Bits around = bits_at(bytes, texel + (channel.first_bit / 8), divide_up(skipped + channel.bits, 8U));
    const Bits bits = (around >> skipped) & low_bits(channel.bits);
    const bool is_signed = channel.encoding == Encoding::snorm || channel.encoding == Encoding::sint;
    return is_signed ? static_cast<Bits>(sign_extend(bits, channel.bits)) : bits;
  };
  Element element{texel, Type::i64, index, read(results.region.bytes), read(results.expected)};
  if (channel.encoding == Encoding::sfloat) {
    element.type = channel.bits == 16 ? Type::f16 : Type::f32;
  } else {
    element.is_rounded = channel.encoding != Encoding::uint && channel.encoding != Encoding::sint;
  }
  return element;
}

std::optional<Element> find_in_image(const Results& results, ByteRange range, const auto& is_wanted) {
  const TexelFormat& format = results.region.image->format;
  for (uint64_t texel = range.offset; texel < range.offset + range.size; texel += format.bytes) {
    for (uint32_t index = 0; index < format.channels.size(); ++index) {
      if (format.channels[index].bits == 0) continue;
      const Element element = channel_at(results, texel, index);
      if (is_wanted(element)) return element;
    }
  }
  return std::nullopt;
}

std::optional<Element> find_in_buffer(const Results& results, ByteRange range, const auto& is_wanted) {
  for (uint64_t offset = range.offset; offset < range.offset + range.size;) {
    const Type type = type_at(results.marks, offset);
    const Element element{offset, type, static_cast<uint32_t>(results.marks[offset]),
                          bits_at(results.region.bytes, offset, byte_size(type)),
                          bits_at(results.expected, offset, byte_size(type))};
    if (is_wanted(element)) return element;
    offset += byte_size(type);
  }
  return std::nullopt;
}

std::optional<Element> find_element(const Results& results, ByteRange range, const auto& is_wanted) {
  return results.region.image != nullptr ? find_in_image(results, range, is_wanted)
                                         : find_in_buffer(results, range, is_wanted);
}

double last_place_of_one(Type type) { return to_double(type, from_double(type, 1) + 1) - 1; }

// Decides whether the two runs agree on an element.
class Comparer {
 public:
  Comparer(const Results& results, double tolerance) : results_(results), tolerance_(tolerance) {}

  bool agrees(const Element& element) {
    if (element.actual == element.expected) return true;
    if (is_float(element.type)) return floats_agree(element);
    // However close two floats are, the format may round them to neighbouring integers.
    const bool is_next = element.actual - element.expected == 1 || element.expected - element.actual == 1;
    return element.is_rounded && tolerance_ != 0 && is_next;
  }

 private:
  bool floats_agree(const Element& element) {
    const double actual = to_double(element.type, element.actual);
    const double expected = to_double(element.type, element.expected);
    if (!std::isfinite(actual) || !std::isfinite(expected)) return std::isnan(actual) && std::isnan(expected);
    const double gap = std::abs(actual - expected);
    if (gap <= tolerance_ * std::abs(expected) || gap <= tolerance_ * size_of_changed(element)) return true;
    const double usual = size_of_usual(element.type);
    const double last_place = last_place_of_one(element.type) * usual;
    return kLeastRounding * last_place <= gap && gap <= std::min(kMostRounding * last_place, tolerance_ * usual);
  }

  // Returns the median magnitude of the values that differ between the runs and have the same type and Element::source
  // as `like`.
  double size_of_changed(const Element& like) {
    const auto [entry, is_new] = changed_.try_emplace({like.type, like.source});
    if (!is_new) return entry->second;
    return entry->second = median_size([&](const Element& it) {
             return it.type == like.type && it.source == like.source && it.actual != it.expected;
           });
  }

  double size_of_usual(Type type) {
    const auto [entry, is_new] = usual_.try_emplace(type);
    if (is_new) entry->second = median_size([&](const Element& it) { return it.type == type; });
    return entry->second;
  }

  // A value counts once however often it occurs, so that a sentinel that fills most of a buffer is not the median.
  double median_size(const auto& counts) const {
    std::vector<double> sizes;
    for (const ByteRange range : results_.written) {
      find_element(results_, range, [&](const Element& it) {
        if (counts(it)) sizes.push_back(std::abs(to_double(it.type, it.expected)));
        return false;
      });
    }
    std::erase_if(sizes, [](double size) { return !std::isfinite(size); });
    std::ranges::sort(sizes);
    const size_t distinct = std::ranges::unique(sizes).begin() - sizes.begin();
    return distinct == 0 ? 0 : sizes[(distinct - 1) / 2];
  }

  const Results& results_;
  double tolerance_;
  std::map<std::pair<Type, uint32_t>, double> changed_;
  std::map<Type, double> usual_;
};

std::string place_of(const MemoryRegion& region, const Element& element) {
  if (region.image == nullptr) return fmt::format("element {}", element.offset / byte_size(element.type));
  const ImageState& image = *region.image;
  const ImageState::Level& level = image.levels[0];
  uint64_t rest = element.offset - level.offset;
  const auto take = [&](uint64_t pitch) { return pitch != 0 ? std::exchange(rest, rest % pitch) / pitch : 0; };
  const uint64_t slice = take(level.slices > 1 ? level.slice_pitch : 0);
  const uint64_t row = take(level.height > 1 ? level.row_pitch : 0);
  const uint64_t column = take(uint64_t{image.format.bytes} * image.samples);
  return fmt::format("channel {} of texel ({}, {}, {})", "RGBA"[element.source], column, row, slice);
}

std::string text_of(Type type, Bits bits) {
  if (is_float(type)) return fmt::format("{:.{}g}", to_double(type, bits), type == Type::f64 ? 17 : 9);
  return fmt::to_string(static_cast<int64_t>(bits));
}

}  // namespace

bool is_equal(std::span<const std::byte> a, std::span<const std::byte> b, ByteRange range) {
  return std::memcmp(&a[range.offset], &b[range.offset], range.size) == 0;
}

std::optional<std::string> first_difference(const Results& results, double tolerance) {
  Comparer comparer(results, tolerance);
  for (const ByteRange range : results.written) {
    if (is_equal(results.region.bytes, results.expected, range)) continue;
    if (const auto wrong = find_element(results, range, [&](const Element& it) { return !comparer.agrees(it); })) {
      return fmt::format("{} of {} is {}, not {}", place_of(results.region, *wrong), results.region.label(),
                         text_of(wrong->type, wrong->actual), text_of(wrong->type, wrong->expected));
    }
  }
  return std::nullopt;
}

}  // namespace lanewise::sanitizer
