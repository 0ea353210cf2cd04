// Translates the extended instruction set GLSL.std.450.

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <numbers>

#include "maths/approximate.h"
#include "maths/floats.h"
#include "maths/geometry.h"
#include "maths/integers.h"
#include "spirv/read/extended/extended.h"
#include "spirv/read/instructions/ports.h"
#include "support/bits.h"

namespace lanewise::spirv {
namespace {

using C = const Components&;
namespace approximate = maths::approximate;

Expr scale_by_power_of_two(C c) {
  const Expr exponent = c[1].type() == Type::i64 ? clamp(c[1], INT16_MIN, INT16_MAX) : c[1];
  return maths::ldexp(c[0], exponent.resize_signed(Type::i32));
}

// Translates modf or frexp, whose second result goes either into the result's struct or through a pointer.
Translation decomposing(maths::Decomposed (*function)(Expr), bool returns_struct) {
  return [=](Translator& translator, const Words& words) {
    const std::optional<Pointer> pointer =
        returns_struct ? std::nullopt : std::optional(translator.pointer(words[kFirst + 1]));
    const SpvType& second = pointer ? *pointer->layout.type : *part_of(translator.result_type(words), {{1}}).type;
    Leaves fractions;
    Leaves rests;
    for (const Expr x : translator.operand(words[kFirst])) {
      const auto [fraction, rest] = function(x);
      fractions.push_back(fraction);
      rests.push_back(rest.resize_signed(second.scalar.type));
    }
    if (pointer) {
      store(translator, *pointer, rests);
    } else {
      fractions.insert(fractions.end(), rests.begin(), rests.end());
    }
    translator.define(words, fractions);
  };
}

// Describes a number from 0 to 1, or from -1 to 1 if signed, that is held in an integer.
struct Normalized {
  Type type;
  bool is_signed;

  double scale() const { return static_cast<double>(low_bits(bit_width(type) - (is_signed ? 1 : 0))); }
  Expr pack(Expr x) const {
    const Expr rounded = (clamp(x, is_signed ? -1 : 0, 1) * scale()).apply(Op::round_even);
    return rounded.convert(Op::f_to_s, Type::i32).resize_signed(type);
  }
  Expr unpack(Expr x) const {
    return (x.convert(is_signed ? Op::s_to_f : Op::u_to_f, Type::f32) / scale()).apply(Op::fmax, -1);
  }
};

Translation packing(Normalized format) {
  return whole([=](V v) {
    Leaves parts = v[0];
    for (Expr& part : parts) part = format.pack(part);
    return reinterpret(parts, Type::i32);
  });
}

Translation unpacking(Normalized format) {
  return whole([=](V v) {
    Leaves parts = reinterpret(v[0], format.type);
    for (Expr& part : parts) part = format.unpack(part);
    return parts;
  });
}

std::unordered_map<uint32_t, Translation> handlers() {
  using std::numbers::pi;
  return {
      {GLSLstd450InterpolateAtCentroid, interpolate_at_centroid},
      {GLSLstd450InterpolateAtSample, interpolate_at_sample},
      {GLSLstd450InterpolateAtOffset, interpolate_at_offset},
      {GLSLstd450Round, each(Op::round_even)},
      {GLSLstd450RoundEven, each(Op::round_even)},
      {GLSLstd450Trunc, each(Op::trunc)},
      {GLSLstd450Floor, each(Op::floor)},
      {GLSLstd450Ceil, each(Op::ceil)},
      {GLSLstd450Fract, each([](C c) { return c[0] - c[0].apply(Op::floor); })},
      {GLSLstd450FAbs, each(Op::fabs)},
      {GLSLstd450SAbs, each(Op::iabs)},
      {GLSLstd450FSign, each(maths::sign)},
      {GLSLstd450SSign, each([](C c) { return clamp(c[0], -1, 1); })},

      {GLSLstd450Radians, each([](C c) { return c[0] * (pi / 180); })},
      {GLSLstd450Degrees, each([](C c) { return c[0] * (180 / pi); })},
      {GLSLstd450Sin, in_single(operation(Op::sin))},
      {GLSLstd450Cos, in_single(operation(Op::cos))},
      {GLSLstd450Tan, in_single(approximate::tan)},
      {GLSLstd450Asin, in_single(approximate::asin)},
      {GLSLstd450Acos, in_single(approximate::acos)},
      {GLSLstd450Atan, in_single(approximate::atan)},
      {GLSLstd450Atan2, in_single([](C c) { return approximate::atan2(c[0], c[1]); })},
      {GLSLstd450Sinh, in_single(approximate::sinh)},
      {GLSLstd450Cosh, in_single(approximate::cosh)},
      {GLSLstd450Tanh, in_single(approximate::tanh)},
      {GLSLstd450Asinh, in_single(approximate::asinh)},
      {GLSLstd450Acosh, in_single(approximate::acosh)},
      {GLSLstd450Atanh, in_single(approximate::atanh)},
      {GLSLstd450Pow, in_single([](C c) { return approximate::pow(c[0], c[1]); })},
      {GLSLstd450Exp, in_single(approximate::exp)},
      {GLSLstd450Log, in_single(approximate::log)},
      {GLSLstd450Exp2, in_single(operation(Op::exp2))},
      {GLSLstd450Log2, in_single(operation(Op::log2))},
      {GLSLstd450Sqrt, each(Op::sqrt)},
      {GLSLstd450InverseSqrt, each(Op::rsqrt)},

      {GLSLstd450FMin, each(Op::fmin)},
      {GLSLstd450NMin, each(Op::fmin)},
      {GLSLstd450UMin, each(Op::umin)},
      {GLSLstd450SMin, each(Op::smin)},
      {GLSLstd450FMax, each(Op::fmax)},
      {GLSLstd450NMax, each(Op::fmax)},
      {GLSLstd450UMax, each(Op::umax)},
      {GLSLstd450SMax, each(Op::smax)},
      {GLSLstd450FClamp, clamping(Op::fmax, Op::fmin)},
      {GLSLstd450NClamp, clamping(Op::fmax, Op::fmin)},
      {GLSLstd450UClamp, clamping(Op::umax, Op::umin)},
      {GLSLstd450SClamp, clamping(Op::smax, Op::smin)},
      {GLSLstd450FMix, mixing([](Expr a, Expr b, Expr weight) { return (a * (1 - weight)) + (b * weight); })},
      {GLSLstd450Step, each(maths::step)},
      {GLSLstd450SmoothStep, each(maths::smooth_step)},
      // The specification allows Fma only on floats, but Slang also uses it for HLSL's `mad` of integers.
      {GLSLstd450Fma, each([](C c) { return is_float(c.result) ? fma(c[0], c[1], c[2]) : (c[0] * c[1]) + c[2]; })},

      {GLSLstd450Modf, decomposing(maths::modf, false)},
      {GLSLstd450ModfStruct, decomposing(maths::modf, true)},
      {GLSLstd450Frexp, decomposing(maths::frexp, false)},
      {GLSLstd450FrexpStruct, decomposing(maths::frexp, true)},
      {GLSLstd450Ldexp, each(scale_by_power_of_two)},

      {GLSLstd450FindILsb, each([](C c) { return maths::lowest_bit(c[0]).resize_signed(c.result); })},
      {GLSLstd450FindUMsb, each([](C c) { return maths::highest_bit(c[0]).resize_signed(c.result); })},
      {GLSLstd450FindSMsb,
       each([](C c) { return maths::highest_bit(select(is_negative(c[0]), ~c[0], c[0])).resize_signed(c.result); })},

      {GLSLstd450PackSnorm4x8, packing({Type::i8, true})},
      {GLSLstd450PackUnorm4x8, packing({Type::i8, false})},
      {GLSLstd450PackSnorm2x16, packing({Type::i16, true})},
      {GLSLstd450PackUnorm2x16, packing({Type::i16, false})},
      {GLSLstd450UnpackSnorm4x8, unpacking({Type::i8, true})},
      {GLSLstd450UnpackUnorm4x8, unpacking({Type::i8, false})},
      {GLSLstd450UnpackSnorm2x16, unpacking({Type::i16, true})},
      {GLSLstd450UnpackUnorm2x16, unpacking({Type::i16, false})},
      {GLSLstd450PackHalf2x16, whole([](V v) { return reinterpret(convert_all(v[0], Type::f16), Type::i32); })},
      {GLSLstd450UnpackHalf2x16, whole([](V v) { return convert_all(reinterpret(v[0], Type::f16), Type::f32); })},
      {GLSLstd450PackDouble2x32, whole([](V v) { return reinterpret(v[0], Type::f64); })},
      {GLSLstd450UnpackDouble2x32, whole([](V v) { return reinterpret(v[0], Type::i32); })},

      {GLSLstd450Length, measuring(maths::length)},
      {GLSLstd450Distance, measuring_distance(maths::length)},
      {GLSLstd450Normalize, whole([](V v) { return maths::normalize(v[0]); })},
      {GLSLstd450Cross, whole([](V v) { return maths::cross(v[0], v[1]); })},
      {GLSLstd450FaceForward, whole([](V v) { return maths::face_forward(v[0], v[1], v[2]); })},
      {GLSLstd450Reflect, whole([](V v) { return maths::reflect(v[0], v[1]); })},
      {GLSLstd450Refract, whole([](V v) { return maths::refract(v[0], v[1], v.scalar(2)); })},
      {GLSLstd450Determinant, whole([](V v) { return Leaves{v.matrix().determinant()}; })},
      {GLSLstd450MatrixInverse, whole([](V v) { return v.matrix().inverse().elements(); })},
  };
}

}  // namespace

void translate_glsl(Translator& translator, const Words& words) {
  static const auto kHandlers = handlers();
  const auto handler = kHandlers.find(words[3]);
  if (handler == kHandlers.end()) fail("instruction {} of GLSL.std.450 is not supported", words[3]);
  handler->second(translator, words);
}

}  // namespace lanewise::spirv
