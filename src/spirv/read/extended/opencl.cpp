// Translates the extended instruction set OpenCL.std. The table at the end maps each instruction to an operation of the
// IR, a function in src/maths, or a function of libclc.

#include <spirv/unified1/OpenCL.std.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "maths/approximate.h"
#include "maths/geometry.h"
#include "maths/integers.h"
#include "maths/precise.h"
#include "spirv/read/extended/extended.h"
#include "spirv/read/extended/library.h"
#include "spirv/read/hints/hints.h"

namespace lanewise::spirv {
namespace {

namespace approximate = maths::approximate;
namespace precise = maths::precise;
using C = const Components&;
using L = const precise::Library&;
using Rounding = spv::FPRoundingMode;
using maths::Signedness;

precise::Library library_for(Translator& translator) {
  return {std::bind_front(call_library, std::ref(translator)), translator.context.options.capabilities.has_doubles};
}

// These are like each(), for functions that may call libclc.
Translation calling(std::function<Expr(L, C)> function) {
  return [function = std::move(function)](Translator& translator, const Words& words) {
    define_componentwise(translator, words, kFirst, [&](C c) { return function(library_for(translator), c); });
  };
}

Translation calling(Expr (*function)(L, Expr)) {
  return calling([function](L libclc, C c) { return function(libclc, c[0]); });
}

Translation calling(Expr (*function)(L, Expr, Expr)) {
  return calling([function](L libclc, C c) { return function(libclc, c[0], c[1]); });
}

Translation library(std::string_view name) {
  return calling([name](L libclc, C c) { return libclc.call(name, c.operands); });
}

Translation odd(std::string_view name) {
  return calling([name](L libclc, C c) { return precise::call_odd(libclc, name, c[0]); });
}

// Translates a function that has two results. The instruction's last operand points to where the second one goes.
Translation with_second_result(std::function<Leaves(L, C)> function) {
  return [function = std::move(function)](Translator& translator, const Words& words) {
    const Pointer pointer = translator.pointer(words[words.size() - 1]);
    Leaves seconds;
    define_componentwise(translator, {words.op, words.operands.first(words.size() - 1)}, kFirst, [&](C c) {
      const Leaves both = function(library_for(translator), c);
      seconds.push_back(both[1]);
      return both[0];
    });
    store(translator, pointer, seconds);
  };
}

Translation decomposing(maths::Decomposed (*function)(Expr)) {
  return with_second_result([function](L, C c) {
    const auto [fraction, rest] = function(c[0]);
    return Leaves{fraction, rest};
  });
}

Translation with_sign(Expr (*function)(Expr, Expr, Signedness), Signedness sign) {
  return each([=](C c) { return function(c[0], c[1], sign); });
}

Translation multiply_add(bool is_exact) {
  return each([is_exact](C c) {
    c[0].builder().set_exact(is_exact);
    return fma(c[0], c[1], c[2]);
  });
}

Expr upsample(C c) {
  return (c[0].resize_unsigned(c.result) << bit_width(c[0].type())) | c[1].resize_unsigned(c.result);
}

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
    chosen.push_back(choose(sources, index & index.bits(sources.size() - 1)));
  }
  translator.define(words, chosen);
}

// Translates the vload and vstore families. Their pointer is to a scalar, and their offset counts whole vectors.
struct VectorAccess {
  bool is_padded = false;  // three components take the room of four
  bool has_rounding = false;

  Pointer first_component(Translator& translator, const Words& words, size_t at, size_t count) const {
    Pointer pointer = translator.pointer(words[at + 1]);
    const size_t pitch = is_padded ? std::bit_ceil(count) : count;
    step_over_elements(translator, pointer, translator.scalar(words[at]) * static_cast<double>(pitch));
    if (is_padded && translator.context.wants_hints()) expect_alignment(pointer, pitch * pointer.stride());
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
      {Copysign, each(copy_sign)},
      {Cos, library("cos")},
      {Cosh, library("cosh")},
      {Cospi, calling(precise::cospi)},
      {Erfc, calling(precise::erfc)},
      {Erf, odd("erf")},
      {Exp, calling(precise::exp)},
      {Exp2, calling(precise::exp2)},
      {Exp10, library("exp10")},
      {Expm1, odd("expm1")},
      {Fabs, each(Op::fabs)},
      {Fdim, each([](C c) { return select(c[0] <= c[1], 0, c[0] - c[1]); })},
      {Floor, each(Op::floor)},
      {Fma, multiply_add(true)},
      {Fmax, each(Op::fmax)},
      {Fmin, each(Op::fmin)},
      {Fmod, calling(precise::fmod)},
      {Fract, decomposing(maths::fract)},
      {Frexp, decomposing(maths::frexp)},
      {Hypot, library("hypot")},
      {Ilogb, each(maths::ilogb)},
      {Ldexp, each(maths::ldexp)},
      {Lgamma, calling([](L libclc, C c) { return precise::lgamma_r(libclc, c[0])[0]; })},
      {Lgamma_r, with_second_result([](L libclc, C c) { return precise::lgamma_r(libclc, c[0]); })},
      {Log, calling(precise::log)},
      {Log2, calling(precise::log2)},
      {Log10, library("log10")},
      {Log1p, library("log1p")},
      {Logb, each(maths::logb)},
      {Mad, multiply_add(false)},
      {Maxmag, each([](C c) {
         return select(abs(c[1]) < abs(c[0]), c[0], select(abs(c[0]) < abs(c[1]), c[1], c[0].apply(Op::fmax, c[1])));
       })},
      {Minmag, each([](C c) {
         return select(abs(c[0]) < abs(c[1]), c[0], select(abs(c[1]) < abs(c[0]), c[1], c[0].apply(Op::fmin, c[1])));
       })},
      {Modf, decomposing(maths::modf)},
      {Nan, each([](C c) { return (c[0] | c[0].bits(from_double(c.result, std::nan("")))).as(c.result); })},
      {Nextafter, each(maths::next_after)},
      {Pow, library("pow")},
      {Pown, library("pown")},
      {Powr, library("powr")},
      {Remainder, calling(precise::remainder)},
      {Remquo, with_second_result([](L libclc, C c) { return precise::remquo(libclc, c[0], c[1]); })},
      {Rint, each(Op::round_even)},
      {Rootn, calling(precise::rootn)},
      {Round, each(maths::round)},
      {Rsqrt, each(Op::rsqrt)},
      {Sin, odd("sin")},
      {Sincos, with_second_result([](L libclc, C c) { return precise::sincos(libclc, c[0]); })},
      {Sinh, library("sinh")},
      {Sinpi, calling(precise::sinpi)},
      {Sqrt, each(Op::sqrt)},
      {Tan, odd("tan")},
      {Tanh, library("tanh")},
      {Tanpi, calling(precise::tanpi)},
      {Tgamma, calling(precise::tgamma)},
      {Trunc, each(Op::trunc)},

      {Half_cos, library("cos")},
      {Half_divide, each(Op::fdiv)},
      {Half_exp, calling(precise::exp)},
      {Half_exp2, calling(precise::exp2)},
      {Half_exp10, library("exp10")},
      {Half_log, calling(precise::log)},
      {Half_log2, calling(precise::log2)},
      {Half_log10, library("log10")},
      {Half_powr, library("powr")},
      {Half_recip, reciprocal},
      {Half_rsqrt, each(Op::rsqrt)},
      {Half_sin, odd("sin")},
      {Half_sqrt, each(Op::sqrt)},
      {Half_tan, odd("tan")},

      {Native_cos, in_single(operation(Op::cos))},
      {Native_divide, each(Op::fdiv)},
      {Native_exp, in_single(approximate::exp)},
      {Native_exp2, in_single(operation(Op::exp2))},
      {Native_exp10, in_single([](C c) { return approximate::exp(c[0] * std::numbers::ln10); })},
      {Native_log, in_single(approximate::log)},
      {Native_log2, in_single(operation(Op::log2))},
      {Native_log10, in_single([](C c) { return approximate::log(c[0]) * std::numbers::log10e; })},
      {Native_powr, in_single([](C c) { return approximate::pow(c[0], c[1]); })},
      {Native_recip, reciprocal},
      {Native_rsqrt, each(Op::rsqrt)},
      {Native_sin, in_single(operation(Op::sin))},
      {Native_sqrt, each(Op::sqrt)},
      {Native_tan, in_single(approximate::tan)},

      {SAbs, each(Op::iabs)},
      {UAbs, each([](C c) { return c[0]; })},
      {SAbs_diff, with_sign(maths::absolute_difference, Signedness::signed_)},
      {UAbs_diff, with_sign(maths::absolute_difference, Signedness::unsigned_)},
      {SAdd_sat, with_sign(maths::add_saturating, Signedness::signed_)},
      {UAdd_sat, with_sign(maths::add_saturating, Signedness::unsigned_)},
      {SSub_sat, with_sign(maths::subtract_saturating, Signedness::signed_)},
      {USub_sat, with_sign(maths::subtract_saturating, Signedness::unsigned_)},
      {SHadd, with_sign(maths::average_down, Signedness::signed_)},
      {UHadd, with_sign(maths::average_down, Signedness::unsigned_)},
      {SRhadd, with_sign(maths::average_up, Signedness::signed_)},
      {URhadd, with_sign(maths::average_up, Signedness::unsigned_)},
      {SClamp, clamping(Op::smax, Op::smin)},
      {UClamp, clamping(Op::umax, Op::umin)},
      {Clz, each(Op::leading_zeros)},
      {Ctz, each(Op::trailing_zeros)},
      {Popcount, each(Op::bit_count)},
      {SMad_hi, each([](C c) { return c[0].apply(Op::smul_high, c[1]) + c[2]; })},
      {UMad_hi, each([](C c) { return c[0].apply(Op::umul_high, c[1]) + c[2]; })},
      {SMad_sat, each([](C c) { return multiply_add_saturating(c[0], c[1], c[2], Signedness::signed_); })},
      {UMad_sat, each([](C c) { return multiply_add_saturating(c[0], c[1], c[2], Signedness::unsigned_); })},
      {SMax, each(Op::smax)},
      {UMax, each(Op::umax)},
      {SMin, each(Op::smin)},
      {UMin, each(Op::umin)},
      {SMul_hi, each(Op::smul_high)},
      {UMul_hi, each(Op::umul_high)},
      {Rotate, each(maths::rotate_left)},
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
      {Mix, mixing([](Expr a, Expr b, Expr weight) { return a + ((b - a) * weight); })},
      {Step, each(maths::step)},
      {Smoothstep, each(maths::smooth_step)},
      {Sign, each([](C c) { return select(is_nan(c[0]), 0, maths::sign(c[0])); })},

      {Cross, whole([](V v) { return maths::cross(v[0], v[1]); })},
      {Distance, measuring_distance(maths::precise_length)},
      {Length, measuring(maths::precise_length)},
      {Normalize, whole([](V v) { return maths::precise_normalize(v[0]); })},
      {Fast_distance, measuring_distance(maths::length)},
      {Fast_length, measuring(maths::length)},
      {Fast_normalize, whole([](V v) { return maths::normalize_unless_zero(v[0]); })},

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
