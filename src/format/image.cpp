#include "format/image.h"

#include <algorithm>
#include <bit>

namespace lanewise::format {
namespace {

constexpr uint32_t kWords = 4;  // of the largest texel

Expr mask_of(Expr bits) { return bits.number(-1) >> (32 - bits); }
Expr to_float(Expr integer) { return integer.convert(Op::s_to_f, Type::f32); }
Expr power(Expr x, double exponent) { return (x.apply(Op::log2) * exponent).apply(Op::exp2); }
Expr from_half(Expr bits) { return bits.resize_unsigned(Type::i16).as(Type::f16).convert(Op::fconvert, Type::f32); }
Expr to_half(Expr x) { return x.convert(Op::fconvert, Type::f16).as_integer().resize_unsigned(Type::i32); }

// An expression that depends on the channel's encoding.
class ByEncoding {
 public:
  ByEncoding(Expr encoding, Expr otherwise) : encoding_(encoding), value_(otherwise) {}
  void on(Encoding encoding, const std::function<Expr()>& value) {
    value_ = when(is(encoding_, encoding), value_, value);
  }
  Expr value() const { return value_; }

 private:
  Expr encoding_;
  Expr value_;
};

Expr decode(const Image::ChannelState& channel, const Exprs& words, Type type) {
  const Expr word = choose(words, channel.first_bit >> 5U);
  const Expr unused = 32 - channel.bits;
  const Expr at_top = word << (unused - channel.first_bit);
  const Expr plain = at_top >> unused;
  const Expr with_sign = at_top.apply(Op::ashr, unused);
  ByEncoding result(channel.encoding, word.number(0).as(type));
  result.on(Encoding::one, [&] { return result.value().number(1); });
  if (type == Type::i32) {
    result.on(Encoding::uint, [&] { return plain; });
    result.on(Encoding::sint, [&] { return with_sign; });
    return result.value();
  }
  const auto unit = [&] { return to_float(plain) / to_float(mask_of(channel.bits)); };
  result.on(Encoding::unorm, unit);
  result.on(Encoding::snorm,
            [&] { return (to_float(with_sign) / to_float(mask_of(channel.bits - 1))).apply(Op::fmax, -1); });
  result.on(Encoding::sfloat,
            [&] { return when(equal(channel.bits, 16), word.as(type), [&] { return from_half(plain); }); });
  result.on(Encoding::ufloat, [&] { return from_half(plain << (15 - channel.bits)); });
  result.on(Encoding::shared_exponent,
            [&] { return to_float(plain) * (((word >> 27U) + (127 - 24)) << 23U).as(type); });
  result.on(Encoding::srgb, [&] {
    const Expr x = unit();
    return select(x <= 0.04045, x * (1 / 12.92), select(x < 1, power((x + 0.055) * (1 / 1.055), 2.4), 1));
  });
  return result.value();
}

Expr encode_channel(const Image::ChannelState& channel, Expr value) {
  const Expr largest = mask_of(channel.bits);
  const Expr largest_signed = largest >> 1U;
  ByEncoding result(channel.encoding, largest.number(0));
  if (value.type() == Type::i32) {
    result.on(Encoding::uint, [&] { return value.apply(Op::umin, largest); });
    result.on(Encoding::sint, [&] { return value.apply(Op::smin, largest_signed).apply(Op::smax, ~largest_signed); });
    return result.value() & largest;
  }
  const auto scaled = [](Expr x, Expr scale) {
    return (x * to_float(scale)).apply(Op::round_even).convert(Op::f_to_s, Type::i32);
  };
  result.on(Encoding::unorm, [&] { return scaled(clamp(value, 0, 1), largest); });
  result.on(Encoding::snorm, [&] { return scaled(clamp(value, -1, 1), largest_signed); });
  result.on(Encoding::sfloat,
            [&] { return when(equal(channel.bits, 16), value.as_integer(), [&] { return to_half(value); }); });
  result.on(Encoding::ufloat, [&] {
    const Expr finite = select(value.as_integer() < 0x7f800000, value.apply(Op::fmin, 65504), abs(value));
    return to_half(select(value < 0, 0, finite)) >> (15 - channel.bits);
  });
  result.on(Encoding::srgb, [&] {
    const Expr x = clamp(value, 0, 1);
    return scaled(select(x <= 0.0031308, x * 12.92, (power(x, 1 / 2.4) * 1.055) - 0.055), largest);
  });
  return result.value() & largest;
}

// Three mantissas of 9 bits, scaled alike so that the largest fits.
Expr encode_shared_exponent(std::span<const Expr> colour) {
  constexpr double kLargest = 65408;
  constexpr int kSmallestExponent = 127 - 16;
  Exprs limited;
  for (const Expr component : colour.first(3)) limited.push_back(clamp(component, 0, kLargest));
  const Expr largest = limited[0].apply(Op::fmax, limited[1]).apply(Op::fmax, limited[2]).as_integer();
  // Adding half of the mantissa's last place finds where rounding would carry.
  const Expr exponent = ((largest + (1 << 14)) >> 23U).apply(Op::umax, kSmallestExponent);
  const Expr scale = (((2 * 127) + 8 - exponent) << 23U).as(Type::f32);
  Expr word = (exponent - kSmallestExponent) << 27U;
  for (unsigned i = 0; i < 3; ++i)
    word = word | (((limited[i] * scale) + 0.5).convert(Op::f_to_s, Type::i32) << (9 * i));
  return word;
}

}  // namespace

Expr choose(std::span<const Expr> values, Expr index) {
  Expr chosen = values.back();
  for (auto i = static_cast<uint32_t>(values.size() - 1); i-- > 0;) chosen = select(equal(index, i), values[i], chosen);
  return chosen;
}

Expr Image::texel_bytes() const { return field(offsetof(ImageState, format.bytes)); }
Expr Image::level_count() const { return field(offsetof(ImageState, level_count)); }
Expr Image::samples() const { return field(offsetof(ImageState, samples)); }
Expr Image::memory() const { return field(offsetof(ImageState, memory), Type::ptr); }

Image::ChannelState Image::channel(size_t index) const {
  const Expr word = field(offsetof(ImageState, format.channels) + (index * sizeof(Channel)));
  return {word & 0xff, (word >> 8U) & 0xff, (word >> 16U) & 0xff, word >> 24U};
}

Image::Level Image::level(Expr index) const {
  using Stored = ImageState::Level;
  const Expr beyond = index.apply(Op::umin, kMaxImageLevels - 1) * sizeof(Stored);
  const auto get = [&](size_t offset) { return field(offsetof(ImageState, levels) + offset, beyond); };
  return {{select(index < kMaxImageLevels, get(offsetof(Stored, width)), 0), get(offsetof(Stored, height)),
           get(offsetof(Stored, slices))},
          get(offsetof(Stored, offset)),
          get(offsetof(Stored, row_pitch)),
          get(offsetof(Stored, slice_pitch))};
}

Image::Place Image::place(const Level& level, std::span<const Expr> position, Expr sample) const {
  Expr is_inside = sample < samples();
  for (size_t axis = 0; axis < 3; ++axis) is_inside = is_inside & (position[axis] < level.extent[axis]);
  const Expr row = level.offset + (position[2] * level.slice_pitch) + (position[1] * level.row_pitch);
  return {is_inside, row + (((position[0] * samples()) + sample) * texel_bytes())};
}

Exprs Image::read(const Place& place, Type type) const {
  Builder& out = address().builder();
  const Exprs zeros(kWords, number(0));
  const std::array<Value, 2> source = {memory(), place.offset};
  const Exprs words = when(place.is_inside, zeros, [&] {
    Exprs loaded = zeros;
    for (const TexelSize& size : kTexelSizes) {
      loaded = when(equal(texel_bytes(), size.bytes), loaded, [&] {
        Exprs parts = zeros;
        uint32_t bit = 0;
        for (const Value part :
             out.append(Op::load, source, std::vector(size.parts, integer_type(size.bits_in_part())))) {
          const Expr wide = Expr(out, part).resize_unsigned(Type::i32);
          parts[bit / 32] = bit % 32 == 0 ? wide : parts[bit / 32] | (wide << (bit % 32));
          bit += size.bits_in_part();
        }
        return parts;
      });
    }
    return loaded;
  });
  Exprs colour;
  for (size_t i = 0; i < 4; ++i) colour.push_back(decode(channel(i), words, type));
  return colour;
}

Exprs Image::encode(std::span<const Expr> colour) const {
  Exprs words(kWords, number(0));
  for (size_t i = 0; i < colour.size(); ++i) {
    const ChannelState about = channel(i);
    const Expr bits = encode_channel(about, colour[i]) << about.first_bit;
    for (uint32_t k = 0; k < kWords; ++k) words[k] = words[k] | select(equal(about.first_bit >> 5U, k), bits, 0);
  }
  if (colour[0].type() != Type::f32) return words;
  words[0] = when(is(channel(0).encoding, Encoding::shared_exponent), words[0],
                  [&] { return encode_shared_exponent(colour); });
  return words;
}

std::array<uint32_t, 4> encode_texel(const TexelFormat& format, const std::array<uint32_t, 4>& colour) {
  Builder scratch("", {}, {});
  const auto state = std::bit_cast<std::array<uint32_t, sizeof(TexelFormat) / sizeof(uint32_t)>>(format);
  const Image image({scratch, scratch.constant(Type::ptr, 0)}, state);
  Exprs components;
  for (const uint32_t bits : colour)
    components.push_back(image.number(bits).as(format.is_integer() ? Type::i32 : Type::f32));
  std::array<uint32_t, kWords> words{};
  std::ranges::transform(image.encode(components), words.begin(),
                         [](Expr word) { return static_cast<uint32_t>(known(word).value_or(0)); });
  return words;
}

void Image::write(const Place& place, std::span<const Expr> colour) const {
  const Exprs words = encode(colour);
  const Expr base = memory();
  when(place.is_inside, Exprs(), [&] {
    for (const TexelSize& size : kTexelSizes) {
      when(equal(texel_bytes(), size.bytes), Exprs(), [&] {
        std::vector<Value> parts;
        for (uint32_t bit = 0; parts.size() < size.parts; bit += size.bits_in_part()) {
          parts.push_back((words[bit / 32] >> (bit % 32)).resize_unsigned(integer_type(size.bits_in_part())));
        }
        base.builder().store(base, place.offset, parts, {});
        return Exprs();
      });
    }
    return Exprs();
  });
}

}  // namespace lanewise::format
