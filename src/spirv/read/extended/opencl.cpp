// OpenCL.std. The table at the end says how each instruction is done: by an operation of the IR, by a short expansion,
// or by a function of libclc.

#include <spirv/unified1/OpenCL.std.h>

#include <algorithm>
#include <numbers>

#include "spirv/read/extended/exact.h"
#include "spirv/read/extended/extended.h"
#include "spirv/read/extended/maths.h"
#include "support/bits.h"

namespace lanewise::spirv {
namespace {

using C = const Components&;
using Rounding = spv::FPRoundingMode;

Translation calling(maths::Function function) {
  return [function = std::move(function)](Translator& translator, const Words& words) {
    define_componentwise(translator, words, kFirst, [&](C c) { return function(translator, c); });
  };
}

Translation library(std::string_view name) { return calling(maths::library(name)); }
Translation odd(std::string_view name) { return calling(maths::odd(name)); }

// The last operand points to where the second result goes.
Translation with_second_result(std::function<Leaves(Translator&, const Leaves&, Type second)> function) {
  return [function = std::move(function)](Translator& translator, const Words& words) {
    const Pointer pointer = translator.pointer(words[words.size() - 1]);
    Leaves seconds;
    define_componentwise(translator, {words.op, words.operands.first(words.size() - 1)}, kFirst, [&](C c) {
      const Leaves both = function(translator, c.operands, pointer.layout.type->scalar.type);
      seconds.push_back(both[1]);
      return both[0];
    });
    store(translator, pointer, seconds);
  };
}

Translation decomposing(elementary::Decomposed (*function)(Expr)) {
  return with_second_result([function](Translator&, const Leaves& operands, Type) {
    const auto [fraction, rest] = function(operands[0]);
    return Leaves{fraction, rest};
  });
}

Translation unary(Expr (*function)(Expr)) {
  return each([function](C c) { return function(c[0]); });
}

Translation binary(Expr (*function)(Expr, Expr)) {
  return each([function](C c) { return function(c[0], c[1]); });
}

Translation multiply_add(bool is_exact) {
  return each([is_exact](C c) {
    c[0].builder().set_exact(is_exact);
    return fma(c[0], c[1], c[2]);
  });
}

// Integers.

Expr shift_down(Expr x, bool is_signed) { return is_signed ? shift_right_signed(x, 1) : x >> 1U; }

Translation halving(bool is_signed, bool rounds_up) {
  return each([=](C c) {
    const Expr half_difference = shift_down(c[0] ^ c[1], is_signed);
    return rounds_up ? (c[0] | c[1]) - half_difference : (c[0] & c[1]) + half_difference;
  });
}

Translation difference(Op max, Op min) {
  return each([=](C c) { return c[0].apply(max, c[1]) - c[0].apply(min, c[1]); });
}

// The largest number, or the most negative if `sign` is negative.
Expr extreme(Expr sign) { return sign_mask(sign) ^ sign.bits(sign_bit(sign.type()) - 1); }

Expr subtract_saturating(C c) {
  const Expr rest = c[0] - c[1];
  return select(is_negative((c[0] ^ c[1]) & (c[0] ^ rest)), extreme(c[0]), rest);
}

// The sum has two words. It fits if the high one only extends the low one.
Translation multiply_add_saturating(bool is_signed) {
  return each([is_signed](C c) {
    const auto extension = [&](Expr x) { return is_signed ? sign_mask(x) : x.bits(0); };
    const Expr low = (c[0] * c[1]) + c[2];
    const Expr carry = (low < c[2]).convert(Op::zext, c.result);
    const Expr high = c[0].apply(is_signed ? Op::smul_high : Op::umul_high, c[1]) + extension(c[2]) + carry;
    return select(equal(high, extension(low)), low, is_signed ? extreme(high) : low.number(-1));
  });
}

Expr rotate(C c) {
  const Expr count = c[1].resize_unsigned(Type::i32);
  return (c[0] << count) | (c[0] >> -count);
}

Expr upsample(C c) {
  return (c[0].resize_unsigned(c.result) << bit_width(c[0].type())) | c[1].resize_unsigned(c.result);
}

// Choosing.

Expr select_bits(C c) {
  const Expr old = c[0].as_integer();
  return (old ^ ((old ^ c[1].as_integer()) & c[2].as_integer())).as(c.result);
}

void select_components(Translator& translator, const Words& words) {
  const bool is_scalar = translator.result_type(words).leaves == 1;
  define_componentwise(translator, words, kFirst,
                       [&](C c) { return select(is_scalar ? differs(c[2], 0) : is_negative(c[2]), c[1], c[0]); });
}

void shuffle(Translator& translator, const Words& words) {
  const Leaves sources = translator.operands(words.from(kFirst, 2).first(words.size() - kFirst - 1));
  Leaves chosen;
  for (const Expr index : translator.operand(words[words.size() - 1])) {
    chosen.push_back(pick(sources, index & index.bits(sources.size() - 1)));
  }
  translator.define(words, chosen);
}

// Memory.

// Vectors at multiples of their length from a pointer to their components.
struct VectorAccess {
  bool is_padded = false;  // three components take the room of four
  bool has_rounding = false;

  Pointer first_component(Translator& translator, const Words& words, size_t at, size_t count) const {
    Pointer pointer = translator.pointer(words[at + 1]);
    const size_t pitch = is_padded ? std::bit_ceil(count) : count;
    step_over_elements(translator, pointer, translator.scalar(words[at]) * static_cast<double>(pitch));
    return pointer;
  }

  static SpvType vector_of(const SpvType& component, size_t count) {
    if (component.kind != SpvType::Kind::scalar) fail("its pointer is not to a scalar");
    SpvType vector{.kind = SpvType::Kind::vector, .element = &component, .count = static_cast<uint32_t>(count)};
    vector.complete();
    return vector;
  }

  Translation loading() const {
    return [*this](Translator& translator, const Words& words) {
      const SpvType& result = translator.result_type(words);
      Pointer pointer = first_component(translator, words, kFirst, result.leaves);
      const SpvType vector = vector_of(*pointer.layout.type, result.leaves);
      pointer.layout.type = &vector;
      translator.define(words, convert_all(load(translator, pointer), result.scalar.type));
    };
  }

  Translation storing() const {
    return [*this](Translator& translator, const Words& words) {
      Leaves leaves = translator.operand(words[kFirst]);
      Pointer pointer = first_component(translator, words, kFirst + 1, leaves.size());
      const SpvType vector = vector_of(*pointer.layout.type, leaves.size());
      pointer.layout.type = &vector;
      const Rounding mode = has_rounding ? words.as<Rounding>(kFirst + 3) : Rounding::RTE;
      for (Expr& leaf : leaves) leaf = convert_float(leaf, vector.scalar.type, mode);
      store(translator, pointer, leaves);
    };
  }
};

void print(Translator& translator, const Words& words) {
  const std::optional<Variable::Reference> place = locate(translator.out.function(), translator.scalar(words[kFirst]));
  const std::vector<Variable>& variables = translator.context.shader.module.variables;
  if (!place || place->offset >= variables[place->variable].contents.size())
    fail("the format of printf must be a string literal");
  const auto text = std::span(variables[place->variable].contents).subspan(place->offset);
  translate_print(translator, words, kFirst + 1, {Message::Kind::c_output, {text.begin(), std::ranges::find(text, 0)}});
  translator.define(words, translator.i32(0));
}

Leaves normalize_quickly(V v) {
  const Leaves x = convert_all(v[0], v[0][0].type() == Type::f16 ? Type::f32 : v[0][0].type());
  const Expr squares = dot(x, x);
  const Expr scale = select(equal(squares, 0), 1, squares.apply(Op::rsqrt));
  return v.build([&](size_t i) { return (x[i] * scale).convert(Op::fconvert, v[0][0].type()); });
}

std::unordered_map<uint32_t, Translation> handlers() {
  using namespace OpenCLLIB;
  using std::numbers::pi;
  const Translation reciprocal = each([](C c) { return 1 / c[0]; });
  const Translation product_and_sum = each([](C c) { return (c[0] * c[1]) + c[2]; });
  return {
      {Acos, library("acos")},
      {Acosh, library("acosh")},
      {Acospi, library("acospi")},
      {Asin, library("asin")},
      {Asinh, library("asinh")},
      {Asinpi, library("asinpi")},
      {Atan, odd("atan")},
      {Atan2, library("atan2")},
      {Atanh, library("atanh")},
      {Atanpi, odd("atanpi")},
      {Atan2pi, library("atan2pi")},
      {Cbrt, library("cbrt")},
      {Ceil, each(Op::ceil)},
      {Copysign, binary(copy_sign)},
      {Cos, library("cos")},
      {Cosh, library("cosh")},
      {Cospi, calling(maths::cospi)},
      {Erfc, calling(maths::erfc)},
      {Erf, odd("erf")},
      {Exp, calling(maths::exp)},
      {Exp2, calling(maths::exp2)},
      {Exp10, library("exp10")},
      {Expm1, odd("expm1")},
      {Fabs, each(Op::fabs)},
      {Fdim, each([](C c) { return select(c[0] <= c[1], 0, c[0] - c[1]); })},
      {Floor, each(Op::floor)},
      {Fma, multiply_add(true)},
      {Fmax, each(Op::fmax)},
      {Fmin, each(Op::fmin)},
      {Fmod, calling(maths::fmod)},
      {Fract, decomposing(exact::fract)},
      {Frexp, decomposing(elementary::frexp)},
      {Hypot, library("hypot")},
      {Ilogb, unary(exact::ilogb)},
      {Ldexp, binary(elementary::ldexp)},
      {Lgamma, calling(maths::lgamma)},
      {Lgamma_r, with_second_result(maths::lgamma_r)},
      {Log, calling(maths::log)},
      {Log2, calling(maths::log2)},
      {Log10, library("log10")},
      {Log1p, library("log1p")},
      {Logb, unary(exact::logb)},
      {Mad, multiply_add(false)},
      {Maxmag, each([](C c) {
         return select(abs(c[1]) < abs(c[0]), c[0], select(abs(c[0]) < abs(c[1]), c[1], c[0].apply(Op::fmax, c[1])));
       })},
      {Minmag, each([](C c) {
         return select(abs(c[0]) < abs(c[1]), c[0], select(abs(c[1]) < abs(c[0]), c[1], c[0].apply(Op::fmin, c[1])));
       })},
      {Modf, decomposing(elementary::modf)},
      {Nan, each([](C c) { return (c[0] | c[0].bits(from_double(c.result, std::nan("")))).as(c.result); })},
      {Nextafter, binary(exact::next_after)},
      {Pow, library("pow")},
      {Pown, library("pown")},
      {Powr, library("powr")},
      {Remainder, calling(maths::remainder)},
      {Remquo, with_second_result(maths::remquo)},
      {Rint, each(Op::round_even)},
      {Rootn, calling(maths::rootn)},
      {Round, unary(exact::round)},
      {Rsqrt, each(Op::rsqrt)},
      {Sin, odd("sin")},
      {Sincos, with_second_result(maths::sincos)},
      {Sinh, library("sinh")},
      {Sinpi, calling(maths::sinpi)},
      {Sqrt, each(Op::sqrt)},
      {Tan, odd("tan")},
      {Tanh, library("tanh")},
      {Tanpi, calling(maths::tanpi)},
      {Tgamma, calling(maths::tgamma)},
      {Trunc, each(Op::trunc)},

      {Half_cos, library("cos")},
      {Half_divide, each(Op::fdiv)},
      {Half_exp, calling(maths::exp)},
      {Half_exp2, calling(maths::exp2)},
      {Half_exp10, library("exp10")},
      {Half_log, calling(maths::log)},
      {Half_log2, calling(maths::log2)},
      {Half_log10, library("log10")},
      {Half_powr, library("powr")},
      {Half_recip, reciprocal},
      {Half_rsqrt, each(Op::rsqrt)},
      {Half_sin, odd("sin")},
      {Half_sqrt, each(Op::sqrt)},
      {Half_tan, odd("tan")},

      {Native_cos, in_single(operation(Op::cos))},
      {Native_divide, each(Op::fdiv)},
      {Native_exp, in_single(elementary::exp)},
      {Native_exp2, in_single(operation(Op::exp2))},
      {Native_exp10, in_single([](C c) { return elementary::exp(c[0] * std::numbers::ln10); })},
      {Native_log, in_single(elementary::log)},
      {Native_log2, in_single(operation(Op::log2))},
      {Native_log10, in_single([](C c) { return elementary::log(c[0]) * std::numbers::log10e; })},
      {Native_powr, in_single([](C c) { return elementary::pow(c[0], c[1]); })},
      {Native_recip, reciprocal},
      {Native_rsqrt, each(Op::rsqrt)},
      {Native_sin, in_single(operation(Op::sin))},
      {Native_sqrt, each(Op::sqrt)},
      {Native_tan, in_single(elementary::tan)},

      {SAbs, each(Op::iabs)},
      {UAbs, each([](C c) { return c[0]; })},
      {SAbs_diff, difference(Op::smax, Op::smin)},
      {UAbs_diff, difference(Op::umax, Op::umin)},
      {SAdd_sat, each([](C c) { return add_saturating(c[0], c[1], true); })},
      {UAdd_sat, each([](C c) { return add_saturating(c[0], c[1], false); })},
      {SSub_sat, each(subtract_saturating)},
      {USub_sat, each([](C c) { return c[0].apply(Op::umax, c[1]) - c[1]; })},
      {SHadd, halving(true, false)},
      {UHadd, halving(false, false)},
      {SRhadd, halving(true, true)},
      {URhadd, halving(false, true)},
      {SClamp, clamping(Op::smax, Op::smin)},
      {UClamp, clamping(Op::umax, Op::umin)},
      {Clz, each(Op::leading_zeros)},
      {Ctz, each(Op::trailing_zeros)},
      {Popcount, each(Op::bit_count)},
      {SMad_hi, each([](C c) { return c[0].apply(Op::smul_high, c[1]) + c[2]; })},
      {UMad_hi, each([](C c) { return c[0].apply(Op::umul_high, c[1]) + c[2]; })},
      {SMad_sat, multiply_add_saturating(true)},
      {UMad_sat, multiply_add_saturating(false)},
      {SMax, each(Op::smax)},
      {UMax, each(Op::umax)},
      {SMin, each(Op::smin)},
      {UMin, each(Op::umin)},
      {SMul_hi, each(Op::smul_high)},
      {UMul_hi, each(Op::umul_high)},
      {Rotate, each(rotate)},
      {S_Upsample, each(upsample)},
      {U_Upsample, each(upsample)},
      {SMad24, product_and_sum},
      {UMad24, product_and_sum},
      {SMul24, each(Op::imul)},
      {UMul24, each(Op::imul)},

      {FClamp, clamping(Op::fmax, Op::fmin)},
      {Degrees, each([](C c) { return c[0] * (180 / pi); })},
      {Radians, each([](C c) { return c[0] * (pi / 180); })},
      {FMax_common, each(Op::fmax)},
      {FMin_common, each(Op::fmin)},
      {Mix, each([](C c) { return c[0] + ((c[1] - c[0]) * c[2]); })},
      {Step, each(step)},
      {Smoothstep, each(smooth_step)},
      {Sign, each([](C c) { return select(is_nan(c[0]), 0, sign_of(c)); })},

      {Cross, whole(cross)},
      {Distance, measuring_distance(exact::length)},
      {Length, measuring(exact::length)},
      {Normalize, whole([](V v) { return exact::normalize(v[0]); })},
      {Fast_distance, measuring_distance(length)},
      {Fast_length, measuring(length)},
      {Fast_normalize, whole(normalize_quickly)},

      {Bitselect, each(select_bits)},
      {Select, select_components},
      {Shuffle, shuffle},
      {Shuffle2, shuffle},

      {Vloadn, VectorAccess{}.loading()},
      {Vload_half, VectorAccess{}.loading()},
      {Vload_halfn, VectorAccess{}.loading()},
      {Vloada_halfn, VectorAccess{.is_padded = true}.loading()},
      {Vstoren, VectorAccess{}.storing()},
      {Vstore_half, VectorAccess{}.storing()},
      {Vstore_half_r, VectorAccess{.has_rounding = true}.storing()},
      {Vstore_halfn, VectorAccess{}.storing()},
      {Vstore_halfn_r, VectorAccess{.has_rounding = true}.storing()},
      {Vstorea_halfn, VectorAccess{.is_padded = true}.storing()},
      {Vstorea_halfn_r, VectorAccess{.is_padded = true, .has_rounding = true}.storing()},
      {Printf, print},
      {Prefetch, [](Translator&, const Words&) {}},
  };
}

}  // namespace

void translate_opencl(Translator& translator, const Words& words) {
  static const auto kHandlers = handlers();
  const auto handler = kHandlers.find(words[3]);
  if (handler == kHandlers.end() || !translator.context.is_kernel)
    fail("instruction {} of OpenCL.std is not supported here", words[3]);
  handler->second(translator, words);
}

}  // namespace lanewise::spirv
