// Emits what Vulkan's chapter "The Framebuffer" describes: blending, logic operations and the colour write mask.

#include "graphics/raster/attachments.h"

namespace lanewise::raster {
namespace {

// Holds the four colours that a blend equation can refer to.
struct BlendInputs {
  Exprs source;
  Exprs destination;
  Exprs constant;
  Exprs second;

  // Multiplies component `i` of a colour by a blend factor.
  Expr times(Expr value, BlendFactor factor, size_t i) const {
    if (factor == BlendFactor::zero) return value.number(0);
    if (factor == BlendFactor::saturated_alpha)
      return i == kAlpha ? value : value * source[kAlpha].apply(Op::fmin, 1 - destination[kAlpha]);
    const Exprs plain = {value.number(0), source[i],        destination[i], source[kAlpha], destination[kAlpha],
                         constant[i],     constant[kAlpha], second[i],      second[kAlpha]};
    const size_t number = static_cast<size_t>(factor) - (factor > BlendFactor::saturated_alpha ? 1 : 0);
    return value * (number % 2 == 0 ? plain.at(number / 2) : 1 - plain.at(number / 2));
  }

  Expr blend(const BlendEquation& equation, size_t i) const {
    const Expr a = times(source[i], equation.source, i);
    const Expr b = times(destination[i], equation.destination, i);
    const Exprs outcomes = {a + b, a - b, b - a, source[i].apply(Op::fmin, destination[i]),
                            source[i].apply(Op::fmax, destination[i])};
    return outcomes.at(static_cast<size_t>(equation.op));
  }
};

Expr apply_logic(uint8_t table, Expr source, Expr destination) {
  const Exprs cases = {source & destination, source & ~destination, ~source & destination, ~source & ~destination};
  Expr result = source.number(0);
  for (size_t i = 0; i < cases.size(); ++i) result = ((table >> i) & 1) != 0 ? result | cases[i] : result;
  return result;
}

// Returns, for each word of a texel, the bits of the channels that the write mask leaves unchanged.
std::array<uint32_t, 4> kept_bits(const TexelFormat& format, uint8_t write_mask) {
  std::array<uint32_t, 4> words{};
  for (size_t i = 0; i < format.channels.size(); ++i) {
    const Channel& channel = format.channels[i];
    if (((write_mask >> i) & 1) != 0) continue;
    words.at(channel.first_bit / 32) |= ((uint64_t{1} << channel.bits) - 1) << (channel.first_bit % 32);
    // Vulkan requires a mask to cover all or none of the channels that share an exponent, so the whole word is kept.
    if (channel.encoding == Encoding::shared_exponent) words[0] = UINT32_MAX;
  }
  return words;
}

Exprs reinterpreted(const Exprs& bits, Type type) {
  Exprs values;
  for (const Expr word : bits) values.push_back(word.as(type));
  return values;
}

}  // namespace

ColourOutput::ColourOutput(KernelWriter& writer, const FragmentState& state, uint32_t index, const TexelFormat& format)
    : state_(state), index_(index), format_(format), attachment_(writer, index, format, state.samples) {
  for (size_t i = 0; i < 4; ++i) constant_.push_back(writer.constant(offsetof(DrawConstants, blend), Type::f32, i));
  constant_ = limited(constant_);
}

// For a normalised format, the inputs of blending are clamped to the format's range.
Exprs ColourOutput::limited(const Exprs& colour) const {
  Exprs values = reinterpreted(colour, Type::f32);
  const Encoding encoding = std::ranges::max(format_.channels, {}, &Channel::bits).encoding;
  if (encoding != Encoding::unorm && encoding != Encoding::snorm && encoding != Encoding::srgb) return values;
  for (Expr& value : values) value = clamp(value, encoding == Encoding::snorm ? -1 : 0, 1);
  return values;
}

Exprs ColourOutput::combined(const Exprs& old_words, const Exprs& colour, const Exprs& second_source) const {
  const ColourTarget& target = state_.targets[index_];
  const image::KnownTexels& texels = attachment_.texels;
  if (target.blends && !state_.logic_op && !format_.is_integer()) {
    const BlendInputs colours{limited(colour), texels->scale(texels->decode_unscaled(old_words)), constant_,
                              limited(second_source)};
    Exprs blended;
    for (size_t i = 0; i < 4; ++i) blended.push_back(colours.blend(i == kAlpha ? target.alpha : target.colour, i));
    return texels->encode(blended);
  }
  Exprs words = texels->encode(reinterpreted(colour, image::colour_type(format_)));
  // Logic operations do not apply to float or sRGB formats.
  if (state_.logic_op && format_.channels[0].encoding < Encoding::sfloat) {
    for (size_t i = 0; i < words.size(); ++i) words[i] = apply_logic(*state_.logic_op, words[i], old_words[i]);
  }
  return words;
}

void ColourOutput::write(const Sample& sample, const Exprs& colour, const Exprs& second_source) const {
  when(sample.is_live, [&] {
    const Exprs old_words = attachment_.load(sample);  // the optimiser removes this load if nothing uses it
    Exprs words = combined(old_words, colour, second_source);
    const std::array<uint32_t, 4> kept = kept_bits(format_, state_.targets[index_].write_mask);
    for (size_t i = 0; i < words.size(); ++i) {
      if (kept[i] != 0) words[i] = (words[i] & words[i].bits(~kept[i])) | (old_words[i] & words[i].bits(kept[i]));
    }
    attachment_.store(sample, words);
  });
}

}  // namespace lanewise::raster
