// Translates the conversions between numbers, with their rounding modes and saturation.

#include <cmath>

#include "spirv/read/translator.h"
#include "support/bits.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;
using Rounding = spv::FPRoundingMode;

// Holds one component to convert, and what the decorations of its instruction ask for.
struct Conversion {
  Expr value;
  Type result;
  std::optional<Rounding> rounding;
  bool saturates;
};
using C = const Conversion&;

// The IR rounds only to nearest. To round in another direction, this steps to the neighbouring float wherever the
// nearest one lies on the wrong side. `grew` and `shrank` say how rounding to nearest changed the magnitude.
Expr redirect(Expr nearest, Expr grew, Expr shrank, Rounding mode) {
  const Expr negative = is_negative(nearest);
  const Expr away =
      mode == Rounding::RTZ ? negative.bits(0) : equal(negative, negative.bits(mode == Rounding::RTN ? 1 : 0));
  const Expr bits = nearest.as_integer();
  return select(away & shrank, bits + 1, select(~away & grew, bits - 1, bits)).as(nearest.type());
}

Expr integer_to_float(C c, bool is_signed) {
  const Expr nearest = c.value.convert(is_signed ? Op::s_to_f : Op::u_to_f, c.result);
  if (c.rounding.value_or(Rounding::RTE) == Rounding::RTE) return nearest;
  const Expr magnitude = is_signed ? c.value.apply(Op::iabs) : c.value;
  const Expr back = abs(nearest).convert(Op::f_to_u, magnitude.type());
  const Expr grew = (magnitude < back) | (std::exp2(bit_width(magnitude.type())) <= abs(nearest));
  return redirect(nearest, grew, back < magnitude, c.rounding.value_or(Rounding::RTE));
}

// The IR's conversions from floats always saturate, so a request to saturate needs no code.
Expr float_to_integer(C c, Op op) {
  constexpr std::array kByMode = {Op::round_even, Op::trunc, Op::ceil, Op::floor};
  const Rounding mode = c.rounding.value_or(Rounding::RTZ);
  return (mode == Rounding::RTZ ? c.value : c.value.apply(kByMode[static_cast<size_t>(mode)])).convert(op, c.result);
}

Expr resize(C c, bool from_signed, bool to_signed) {
  Expr value = c.value;
  const unsigned from = bit_width(value.type());
  const unsigned to = bit_width(c.result);
  if (c.saturates && from_signed && (!to_signed || to < from)) {
    value = value.apply(Op::smax, value.bits(to_signed ? ~low_bits(to - 1) : 0));
  }
  const unsigned digits = to - (to_signed ? 1 : 0);
  if (c.saturates && digits < from - (from_signed ? 1 : 0)) {
    value = value.apply(from_signed ? Op::smin : Op::umin, value.bits(low_bits(digits)));
  }
  return from_signed ? value.resize_signed(c.result) : value.resize_unsigned(c.result);
}

Handler conversion(spv::Op op, Expr (*formula)(C)) {
  return {op, [formula](Translator& translator, const Words& words) {
            const Annotations& annotations = translator.context.annotations;
            const std::optional<uint32_t> mode = annotations.find({words.result()}, spv::Decoration::FPRoundingMode);
            if (mode > static_cast<uint32_t>(Rounding::RTN)) fail("its rounding mode is unknown");
            const bool saturates = annotations.has({words.result()}, spv::Decoration::SaturatedConversion) ||
                                   words.op == OpSatConvertSToU || words.op == OpSatConvertUToS;
            const std::optional<Rounding> rounding = mode ? std::optional(static_cast<Rounding>(*mode)) : std::nullopt;
            define_componentwise(translator, words, 2,
                                 [&](const Components& c) { return formula({c[0], c.result, rounding, saturates}); });
          }};
}

}  // namespace

Expr convert_float(Expr value, Type result, Rounding mode) {
  const Expr nearest = value.convert(Op::fconvert, result);
  if (mode == Rounding::RTE) return nearest;
  const Expr back = abs(nearest.convert(Op::fconvert, value.type()));
  return redirect(nearest, abs(value) < back, back < abs(value), mode);
}

std::vector<Handler> conversion_handlers() {
  return {
      conversion(OpFConvert, [](C c) { return convert_float(c.value, c.result, c.rounding.value_or(Rounding::RTE)); }),
      conversion(OpConvertFToU, [](C c) { return float_to_integer(c, Op::f_to_u); }),
      conversion(OpConvertFToS, [](C c) { return float_to_integer(c, Op::f_to_s); }),
      conversion(OpConvertUToF, [](C c) { return integer_to_float(c, false); }),
      conversion(OpConvertSToF, [](C c) { return integer_to_float(c, true); }),
      conversion(OpUConvert, [](C c) { return resize(c, false, false); }),
      conversion(OpSConvert, [](C c) { return resize(c, true, true); }),
      conversion(OpSatConvertSToU, [](C c) { return resize(c, true, false); }),
      conversion(OpSatConvertUToS, [](C c) { return resize(c, false, true); }),
  };
}

}  // namespace lanewise::spirv
