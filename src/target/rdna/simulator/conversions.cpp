// Conversions between types. A float that becomes an integer saturates, and a NaN becomes 0.

#include <cmath>

#include "target/machine/simulation/bit_operations.h"
#include "target/rdna/simulator/lanes.h"

namespace lanewise::rdna::sim {
namespace {

using enum Opcode;

template <class T>
T saturate(double value) {
  using Limits = std::numeric_limits<T>;
  return std::isnan(value) ? 0 : static_cast<T>(std::clamp<double>(value, Limits::min(), Limits::max()));
}

template <class To, class From>
Semantics converted() {
  return each<To(From)>(std::identity());
}

template <class To, class From>
Semantics truncated() {
  return each<To(From)>([](double a) { return saturate<To>(a); });
}

template <uint32_t Index>
Semantics from_byte() {
  return each<float(uint32_t)>([](uint32_t a) { return field(a, 8 * Index, 8); });
}

template <class To, class From, class F>
Semantics packing(F) {
  return each([](From low, From high) { return pack_halves(saturate<To>(F()(low)), saturate<To>(F()(high))); });
}

uint32_t pack_toward_zero(float low, float high, const Context& at) {
  const auto convert = [&](float value) {
    const uint32_t bits = to_half(value, Rounding::zero);
    return field(bits, 10, 5) == 0 && !at.pass.mode.keeps_output_denormals(false) ? bits & 0x8000 : bits;
  };
  return pack_halves(convert(low), convert(high));
}

}  // namespace

void add_conversions(SemanticsTable& table) {
  table.add({
      {v_cvt_f16_f32, converted<Half, float>()},
      {v_cvt_f32_f16, converted<float, Half>()},
      {v_cvt_f32_f64, converted<float, double>()},
      {v_cvt_f64_f32, converted<double, float>()},
      {v_cvt_f16_i16, converted<Half, int16_t>()},
      {v_cvt_f16_u16, converted<Half, uint16_t>()},
      {v_cvt_f32_i32, converted<float, int32_t>()},
      {v_cvt_f32_u32, converted<float, uint32_t>()},
      {v_cvt_f64_i32, converted<double, int32_t>()},
      {v_cvt_f64_u32, converted<double, uint32_t>()},
      {v_cvt_i32_i16, converted<int32_t, int16_t>()},
      {v_cvt_u32_u16, converted<uint32_t, uint16_t>()},
      {v_cvt_i16_f16, truncated<int16_t, Half>()},
      {v_cvt_u16_f16, truncated<uint16_t, Half>()},
      {v_cvt_i32_f32, truncated<int32_t, float>()},
      {v_cvt_u32_f32, truncated<uint32_t, float>()},
      {v_cvt_i32_f64, truncated<int32_t, double>()},
      {v_cvt_u32_f64, truncated<uint32_t, double>()},
      {v_cvt_flr_i32_f32, each([](float a) { return saturate<int32_t>(std::floor(a)); })},
      {v_cvt_rpi_i32_f32, each([](float a) { return saturate<int32_t>(std::floor(a + 0.5)); })},
      {v_cvt_f32_ubyte0, from_byte<0>()},
      {v_cvt_f32_ubyte1, from_byte<1>()},
      {v_cvt_f32_ubyte2, from_byte<2>()},
      {v_cvt_f32_ubyte3, from_byte<3>()},

      {v_cvt_pk_u16_u32, packing<uint16_t, uint32_t>(std::identity())},
      {v_cvt_pk_i16_i32, packing<int16_t, int32_t>(std::identity())},
      {v_cvt_pknorm_u16_f32, packing<uint16_t, float>([](double a) { return roundeven(a * 65535); })},
      {v_cvt_pknorm_i16_f32, packing<int16_t, float>([](double a) { return roundeven(std::max(a, -1.0) * 32767); })},
      {v_cvt_pkrtz_f16_f32, each([](float low, float high, Context at) { return pack_toward_zero(low, high, at); })},
      {v_pack_b32_f16, each<uint32_t(Half, Half)>([](double low, double high) {
         return pack_halves(to_half(low, Rounding::zero), to_half(high, Rounding::zero));
       })},
      {v_cvt_pk_u8_f32, each([](float a, uint32_t index, uint32_t bytes) {
         const uint32_t first = index % 4 * 8;
         return (bytes & ~(0xffU << first)) | uint32_t{saturate<uint8_t>(roundeven(a))} << first;
       })},
  });
}

}  // namespace lanewise::rdna::sim
