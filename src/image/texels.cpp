#include "image/texels.h"

#include <algorithm>
#include <bit>

namespace lanewise::image {
namespace {

constexpr uint32_t kWords = 4;  // of the largest texel

Expr mask_of(Expr bits) { return bits.number(-1) >> (32 - bits); }
Expr power(Expr x, double exponent) { return (x.apply(Op::log2) * exponent).apply(Op::exp2); }
Expr from_half(Expr bits) { return bits.resize_unsigned(Type::i16).as(Type::f16).convert(Op::fconvert, Type::f32); }
Expr to_half(Expr x) { return x.convert(Op::fconvert, Type::f16).as_integer().resize_unsigned(Type::i32); }

// Builds an expression that has a case for each encoding of a channel.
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

Expr bits_of(const Texels::ChannelState& channel, const Exprs& words) {
  return (choose(words, channel.first_bit >> 5U) >> channel.first_bit) & mask_of(channel.bits);
}

bool is_known_unorm(const Texels::ChannelState& channel) { return known(is(channel.encoding, Encoding::unorm)) == 1; }

Expr decode_channel(const Texels::ChannelState& channel, const Exprs& words, Type type) {
  const Expr word = choose(words, channel.first_bit >> 5U);
  const Expr unused = 32 - channel.bits;
  const Expr plain = bits_of(channel, words);
  const Expr with_sign = (word << (unused - channel.first_bit)).apply(Op::ashr, unused);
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

Expr encode_channel(const Texels::ChannelState& channel, Expr value) {
  const Expr largest = mask_of(channel.bits);
  const Expr largest_signed = largest >> 1U;
  ByEncoding result(channel.encoding, largest.number(0));
  if (value.type() == Type::i32) {
    result.on(Encoding::uint, [&] { return value.apply(Op::umin, largest); });
    result.on(Encoding::sint, [&] { return value.apply(Op::smin, largest_signed).apply(Op::smax, ~largest_signed); });
    return result.value() & largest;
  }
  const auto scaled = [&](Expr x, Expr scale) {
    const Expr product = rounded_product(x, to_float(scale));
    if (known(channel.bits <= 16) == 1) return nearest_small_integer(product);
    return product.apply(Op::round_even).convert(Op::f_to_s, Type::i32);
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

// Packs three 9-bit mantissas with one exponent, which is chosen so that the largest fits.
Expr encode_shared_exponent(std::span<const Expr> colour) {
  constexpr double kLargest = 65408;
  constexpr int kSmallestExponent = 127 - 16;
  Exprs limited;
  for (const Expr component : colour.first(3)) limited.push_back(clamp(component, 0, kLargest));
  const Expr largest = limited[0].apply(Op::fmax, limited[1]).apply(Op::fmax, limited[2]).as_integer();
  // Half of the 9-bit mantissa's last place is added first, so that the exponent is one higher if rounding the largest
  // component would overflow its mantissa.
  const Expr exponent = ((largest + (1 << 14)) >> 23U).apply(Op::umax, kSmallestExponent);
  const Expr scale = (((2 * 127) + 8 - exponent) << 23U).as(Type::f32);
  Expr word = (exponent - kSmallestExponent) << 27U;
  for (unsigned i = 0; i < 3; ++i)
    word = word | (((limited[i] * scale) + 0.5).convert(Op::f_to_s, Type::i32) << (9 * i));
  return word;
}

}  // namespace

Expr Texels::texel_bytes() const { return field(offsetof(TexelFormat, bytes)); }

Texels::ChannelState Texels::channel(size_t index) const {
  const Expr word = field(offsetof(TexelFormat, channels) + (index * sizeof(Channel)));
  return {word & 0xff, (word >> 8U) & 0xff, (word >> 16U) & 0xff, word >> 24U};
}

bool Texels::is_known_finite() const {
  return std::ranges::all_of(std::views::iota(0U, 4U), [&](size_t index) {
    const Expr encoding = channel(index).encoding;
    return known(is(encoding, Encoding::sfloat) | is(encoding, Encoding::ufloat)) == 0;
  });
}

Exprs Texels::zeros() const { return Exprs(kWords, number(0)); }

Exprs Texels::load(Expr base, Expr offset, const Attributes& attributes) const {
  Builder& out = base.builder();
  Exprs words = zeros();
  for (const TexelSize& size : kTexelSizes) {
    words = when(equal(texel_bytes(), size.bytes), words, [&] {
      const std::vector types(size.parts, integer_type(size.bits_in_part()));
      Exprs parts = zeros();
      uint32_t bit = 0;
      for (const Value part : out.append(Op::load, std::array<Value, 2>{base, offset}, types, attributes)) {
        const Expr wide = Expr(out, part).resize_unsigned(Type::i32);
        parts[bit / 32] = bit % 32 == 0 ? wide : parts[bit / 32] | (wide << (bit % 32));
        bit += size.bits_in_part();
      }
      return parts;
    });
  }
  return words;
}

void Texels::store(Expr base, Expr offset, const Exprs& words, const Attributes& attributes) const {
  for (const TexelSize& size : kTexelSizes) {
    when(equal(texel_bytes(), size.bytes), [&] {
      std::vector<Value> parts;
      for (uint32_t bit = 0; parts.size() < size.parts; bit += size.bits_in_part())
        parts.push_back((words[bit / 32] >> (bit % 32)).resize_unsigned(integer_type(size.bits_in_part())));
      base.builder().store(base, offset, parts, attributes);
    });
  }
}

Exprs Texels::decode(const Exprs& words, Type type) const {
  Exprs colour;
  for (size_t i = 0; i < 4; ++i) colour.push_back(decode_channel(channel(i), words, type));
  return colour;
}

Exprs Texels::decode_unscaled(const Exprs& words) const {
  Exprs colour;
  for (size_t i = 0; i < 4; ++i) {
    const ChannelState about = channel(i);
    colour.push_back(is_known_unorm(about) ? to_float(bits_of(about, words)) : decode_channel(about, words, Type::f32));
  }
  return colour;
}

Exprs Texels::scale(Exprs colour) const {
  for (size_t i = 0; i < colour.size(); ++i) {
    if (!is_known_unorm(channel(i))) continue;
    const Expr largest = to_float(mask_of(channel(i).bits));
    const Expr reciprocal = 1 / largest;
    colour[i] = known(equal(largest * reciprocal, 1)) == 1 ? colour[i] * reciprocal : colour[i] / largest;
  }
  return colour;
}

Exprs Texels::encode(std::span<const Expr> colour) const {
  Exprs words = zeros();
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

KnownTexels::KnownTexels(Builder& out, const TexelFormat& format)
    : words_(std::bit_cast<Words>(format)), texels_({out, out.constant(Type::ptr, 0)}, words_) {}

std::array<uint32_t, 4> encode_texel(const TexelFormat& format, const std::array<uint32_t, 4>& colour) {
  Builder scratch("", {}, {});
  const KnownTexels texels(scratch, format);
  Exprs components;
  for (const uint32_t bits : colour) components.push_back(texels->number(bits).as(colour_type(format)));
  std::array<uint32_t, kWords> words{};
  std::ranges::transform(texels->encode(components), words.begin(),
                         [](Expr word) { return static_cast<uint32_t>(known(word).value_or(0)); });
  return words;
}

}  // namespace lanewise::image
