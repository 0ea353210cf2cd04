// VOP3P: two 16-bit operations at once, dot products, and multiply-adds of mixed precision.

#include <cmath>

#include "target/rdna/simulator/lanes.h"

namespace lanewise::rdna::sim {
namespace {

using enum Opcode;

Semantics own_modifiers(Semantics semantics) {
  semantics.vector.applies_modifiers = true;
  return semantics;
}

double half_source(uint32_t bits, bool is_high, const Context& at) {
  const double value = from_half(is_high ? bits >> 16 : bits);
  return std::abs(value) < 0x1p-14 && !at.pass.mode.keeps_input_denormals(false) ? std::copysign(0.0, value) : value;
}

// op_sel_hi says that the source is an f16, and op_sel then says which half of the register holds it.
float mixed_source(uint32_t bits, uint32_t index, const Context& at) {
  const Modifiers& modifiers = at.modifiers();
  auto value = std::bit_cast<float>(bits);
  if (bit(modifiers.op_sel_hi, index)) {
    value = static_cast<float>(half_source(bits, bit(modifiers.op_sel, index), at));
  } else if (std::fpclassify(value) == FP_SUBNORMAL && !at.pass.mode.keeps_input_denormals(true)) {
    value = std::copysign(0.0F, value);
  }
  if (bit(modifiers.abs, index)) value = std::abs(value);
  return bit(modifiers.neg, index) ? -value : value;
}

template <class Result>
Semantics mixed_fma() {
  return own_modifiers(each<Result(uint32_t, uint32_t, uint32_t, Context)>([](auto a, auto b, auto c, Context at) {
    return std::fma(mixed_source(a, 0, at), mixed_source(b, 1, at), mixed_source(c, 2, at));
  }));
}

float dot_of_halves(uint32_t a, uint32_t b, float c, const Context& at) {
  // v_dot2c_f32_f16 has a short encoding without op_sel_hi, so its second product always takes the high halves. In the
  // packed encoding, `neg` negates the sources of the first product, and `abs` negates those of the second.
  const bool is_short = at.pass.step->opcode() == v_dot2c_f32_f16;
  const Modifiers& modifiers = at.modifiers();
  const auto product = [&](uint8_t high_halves, uint8_t negated) {
    const double value = half_source(a, bit(high_halves, 0), at) * half_source(b, bit(high_halves, 1), at);
    return bit(negated, 0) != bit(negated, 1) ? -value : value;
  };
  return static_cast<float>(product(modifiers.op_sel, modifiers.neg) +
                            product(is_short ? 3 : modifiers.op_sel_hi, modifiers.abs) +
                            (bit(modifiers.neg, 2) ? -c : c));
}

// `signs` has a bit for each source that is signed.
int64_t dot(uint32_t a, uint32_t b, uint32_t bits, uint32_t signs) {
  int64_t sum = 0;
  for (uint32_t first = 0; first < 32; first += bits) {
    const auto element = [&](uint32_t word, uint32_t index) {
      return bit(signs, index) ? sign_extend(word >> first, bits) : int64_t{field(word, first, bits)};
    };
    sum += element(a, 0) * element(b, 1);
  }
  return sum;
}

template <class T, uint32_t Bits>
Semantics integer_dot() {
  return each([](uint32_t a, uint32_t b, T c) { return Exact<T>{dot(a, b, Bits, std::is_signed_v<T> ? 3 : 0) + c}; });
}

}  // namespace

void add_packed(SemanticsTable& table) {
  const std::initializer_list<std::pair<Opcode, Opcode>> doubled = {
      {v_pk_add_i16, v_add_nc_i16},      {v_pk_add_u16, v_add_nc_u16},      {v_pk_sub_i16, v_sub_nc_i16},
      {v_pk_sub_u16, v_sub_nc_u16},      {v_pk_mad_i16, v_mad_i16},         {v_pk_mad_u16, v_mad_u16},
      {v_pk_mul_lo_u16, v_mul_lo_u16},   {v_pk_min_i16, v_min_i16},         {v_pk_min_u16, v_min_u16},
      {v_pk_max_i16, v_max_i16},         {v_pk_max_u16, v_max_u16},         {v_pk_lshlrev_b16, v_lshlrev_b16},
      {v_pk_lshrrev_b16, v_lshrrev_b16}, {v_pk_ashrrev_i16, v_ashrrev_i16}, {v_pk_add_f16, v_add_f16},
      {v_pk_mul_f16, v_mul_f16},         {v_pk_fma_f16, v_fma_f16},         {v_pk_min_f16, v_min_f16},
      {v_pk_max_f16, v_max_f16},
  };
  for (const auto& [packed, single] : doubled)
    table[packed] = {.execute = execute_packed, .vector = table[single].vector};

  const Semantics half_dot =
      own_modifiers(each([](uint32_t a, uint32_t b, float c, Context at) { return dot_of_halves(a, b, c, at); }));
  table.add({
      {v_fma_mix_f32, mixed_fma<float>()},
      {v_fma_mixlo_f16, mixed_fma<Half>()},
      {v_fma_mixhi_f16, mixed_fma<Half>()},
      {v_dot2_f32_f16, half_dot},
      {v_dot2c_f32_f16, half_dot},
      {v_dot2_i32_i16, integer_dot<int32_t, 16>()},
      {v_dot2_u32_u16, integer_dot<uint32_t, 16>()},
      {v_dot4_i32_i8, integer_dot<int32_t, 8>()},
      {v_dot4c_i32_i8, integer_dot<int32_t, 8>()},
      {v_dot4_u32_u8, integer_dot<uint32_t, 8>()},
      {v_dot4_i32_iu8, own_modifiers(each([](uint32_t a, uint32_t b, int32_t c, Context at) {
         return Exact<int32_t>{dot(a, b, 8, at.modifiers().neg) + c};
       }))},
  });
}

}  // namespace lanewise::rdna::sim
