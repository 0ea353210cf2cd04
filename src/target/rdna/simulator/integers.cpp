// Vector integer and bit operations.

#include "target/machine/simulation/bit_operations.h"
#include "target/rdna/simulator/lanes.h"

namespace lanewise::rdna::sim {
namespace {

using enum Opcode;
using u16 = uint16_t;
using i16 = int16_t;
using u32 = uint32_t;
using i32 = int32_t;
using u64 = uint64_t;
using i64 = int64_t;

i64 signed24(u32 value) { return sign_extend(value, 24); }
i64 unsigned24(u32 value) { return value & 0xffffff; }

u32 permute_bytes(u32 high, u32 low, u32 selectors) {
  const u64 bytes = u64{high} << 32 | low;
  u32 result = 0;
  for (u32 i = 0; i < 4; ++i) {
    const u32 selector = field(selectors, 8 * i, 8);
    // A selector below 8 picks that byte. Selectors 8 to 11 fill the byte with the sign bit of one of the four 16-bit
    // halves, 12 gives 0, and any higher one gives 0xff.
    const bool is_ones = selector < 12 && selector >= 8 ? bit(bytes, 16 * (selector - 8) + 15) : selector > 12;
    result |= (selector < 8 ? field(bytes, 8 * selector, 8) : is_ones ? 0xff : 0) << (8 * i);
  }
  return result;
}

template <u32 Bits>
Semantics sum_of_differences() {
  return each([](u32 a, u32 b, u32 c) {
    i64 sum = c;
    for (u32 first = 0; first < 32; first += Bits) sum += std::abs(i64{field(a, first, Bits)} - field(b, first, Bits));
    return Exact<u32>{sum};
  });
}

u32 count_lanes_below(u32 mask, u32 lane) { return std::popcount(mask & low_bits(lane)); }

void add_arithmetic(SemanticsTable& table) {
  table.add({
      {v_add_nc_u32, each([](u32 a, u32 b) { return Exact<u32>{i64{a} + b}; })},
      {v_sub_nc_u32, each([](u32 a, u32 b) { return Exact<u32>{i64{a} - b}; })},
      {v_subrev_nc_u32, each([](u32 a, u32 b) { return Exact<u32>{i64{b} - a}; })},
      {v_add_nc_i32, each([](i32 a, i32 b) { return Exact<i32>{i64{a} + b}; })},
      {v_sub_nc_i32, each([](i32 a, i32 b) { return Exact<i32>{i64{a} - b}; })},
      {v_add_co_ci_u32, each([](u32 a, u32 b, bool carry) { return Exact<u32>{i64{a} + b + (carry ? 1 : 0)}; })},
      {v_sub_co_ci_u32, each([](u32 a, u32 b, bool borrow) { return Exact<u32>{i64{a} - b - (borrow ? 1 : 0)}; })},
      {v_subrev_co_ci_u32, each([](u32 a, u32 b, bool borrow) { return Exact<u32>{i64{b} - a - (borrow ? 1 : 0)}; })},
      {v_add_nc_u16, each([](u16 a, u16 b) { return Exact<u16>{a + b}; })},
      {v_sub_nc_u16, each([](u16 a, u16 b) { return Exact<u16>{a - b}; })},
      {v_add_nc_i16, each([](i16 a, i16 b) { return Exact<i16>{a + b}; })},
      {v_sub_nc_i16, each([](i16 a, i16 b) { return Exact<i16>{a - b}; })},
      {v_add3_u32, each([](u32 a, u32 b, u32 c) { return a + b + c; })},
      {v_xad_u32, each([](u32 a, u32 b, u32 c) { return (a ^ b) + c; })},
      {v_lshl_add_u32, each([](u32 a, u32 b, u32 c) { return (a << b % 32) + c; })},
      {v_add_lshl_u32, each([](u32 a, u32 b, u32 c) { return (a + b) << c % 32; })},
      {v_sad_u8, sum_of_differences<8>()},
      {v_sad_u16, sum_of_differences<16>()},
      {v_sad_u32, sum_of_differences<32>()},

      {v_mul_lo_u16, each<Binary<u16>>([](u32 a, u32 b) { return a * b; })},
      {v_mul_lo_u32, each([](u32 a, u32 b) { return a * b; })},
      {v_mul_hi_u32, each<Binary<u32>>([](u64 a, u64 b) { return a * b >> 32; })},
      {v_mul_hi_i32, each<Binary<i32>>([](i64 a, i64 b) { return a * b >> 32; })},
      {v_mul_u32_u24, each([](u32 a, u32 b) { return Exact<u32>{unsigned24(a) * unsigned24(b)}; })},
      {v_mul_i32_i24, each([](u32 a, u32 b) { return Exact<i32>{signed24(a) * signed24(b)}; })},
      {v_mul_hi_u32_u24, each<Binary<u32>>([](u32 a, u32 b) { return unsigned24(a) * unsigned24(b) >> 32; })},
      {v_mul_hi_i32_i24, each<Binary<u32>>([](u32 a, u32 b) { return signed24(a) * signed24(b) >> 32; })},
      {v_mad_u32_u24, each([](u32 a, u32 b, u32 c) { return Exact<u32>{unsigned24(a) * unsigned24(b) + c}; })},
      {v_mad_i32_i24, each([](u32 a, u32 b, i32 c) { return Exact<i32>{signed24(a) * signed24(b) + c}; })},
      {v_mad_u16, each([](u16 a, u16 b, u16 c) { return Exact<u16>{i64{a} * b + c}; })},
      {v_mad_i16, each([](i16 a, i16 b, i16 c) { return Exact<i16>{i64{a} * b + c}; })},
      {v_mad_u32_u16, each([](u16 a, u16 b, u32 c) { return Exact<u32>{i64{a} * b + c}; })},
      {v_mad_i32_i16, each([](i16 a, i16 b, i32 c) { return Exact<i32>{i64{a} * b + c}; })},
      {v_mad_u64_u32, each([](u32 a, u32 b, u64 c) { return Exact<u64>{static_cast<__int128>(a) * b + c}; })},
      {v_mad_i64_i32, each([](i32 a, i32 b, i64 c) {
         // The carry flag is the sign of the 65-bit sum.
         const __int128 sum = static_cast<__int128>(a) * b + c;
         return Flagged<i64>{static_cast<i64>(sum), sum < 0};
       })},
  });
  table.add({{v_add_co_u32, table[v_add_nc_u32]},
             {v_sub_co_u32, table[v_sub_nc_u32]},
             {v_subrev_co_u32, table[v_subrev_nc_u32]}});
}

void add_bitwise(SemanticsTable& table) {
  table.add({
      {v_mov_b32, each([](u32 a) { return a; })},
      {v_cndmask_b32, each([](u32 a, u32 b, bool select) { return select ? b : a; })},
      {v_not_b32, each([](u32 a) { return ~a; })},
      {v_mov_b16, each([](u16 a) { return a; })},
      {v_not_b16, each<Unary<u16>>(std::bit_not())},
      {v_and_b32, each<Binary<u32>>(std::bit_and())},
      {v_or_b32, each<Binary<u32>>(std::bit_or())},
      {v_xor_b32, each<Binary<u32>>(std::bit_xor())},
      {v_and_b16, each<Binary<u16>>(std::bit_and())},
      {v_or_b16, each<Binary<u16>>(std::bit_or())},
      {v_xor_b16, each<Binary<u16>>(std::bit_xor())},
      {v_xnor_b32, each([](u32 a, u32 b) { return ~(a ^ b); })},
      {v_xor3_b32, each([](u32 a, u32 b, u32 c) { return a ^ b ^ c; })},
      {v_or3_b32, each([](u32 a, u32 b, u32 c) { return a | b | c; })},
      {v_and_or_b32, each([](u32 a, u32 b, u32 c) { return (a & b) | c; })},
      {v_bfi_b32, each([](u32 mask, u32 a, u32 b) { return (mask & a) | (~mask & b); })},

      {v_lshlrev_b16, each<Binary<u16>>([](u32 count, u32 a) { return a << count % 16; })},
      {v_lshrrev_b16, each<Binary<u16>>([](u32 count, u32 a) { return a >> count % 16; })},
      {v_ashrrev_i16, each<i16(u16, i16)>([](u32 count, i32 a) { return a >> count % 16; })},
      {v_lshlrev_b32, each([](u32 count, u32 a) { return a << count % 32; })},
      {v_lshrrev_b32, each([](u32 count, u32 a) { return a >> count % 32; })},
      {v_ashrrev_i32, each([](u32 count, i32 a) { return a >> count % 32; })},
      {v_lshlrev_b64, each([](u32 count, u64 a) { return a << count % 64; })},
      {v_lshrrev_b64, each([](u32 count, u64 a) { return a >> count % 64; })},
      {v_ashrrev_i64, each([](u32 count, i64 a) { return a >> count % 64; })},
      {v_lshl_or_b32, each([](u32 a, u32 count, u32 b) { return a << count % 32 | b; })},
      {v_alignbit_b32, each<Ternary<u32>>([](u64 high, u64 low, u32 by) { return (high << 32 | low) >> by % 32; })},
      {v_alignbyte_b32, each<Ternary<u32>>([](u64 high, u64 low, u32 by) { return (high << 32 | low) >> by % 4 * 8; })},
      {v_perm_b32, each([](u32 high, u32 low, u32 selectors) { return permute_bytes(high, low, selectors); })},

      {v_bfe_u32, each([](u32 a, u32 first, u32 count) { return field(a, first % 32, count % 32); })},
      {v_bfe_i32,
       each<i32(i32, u32, u32)>([](i32 a, u32 first, u32 count) { return signed_field(a, first % 32, count % 32); })},
      {v_bfm_b32, each<Binary<u32>>([](u32 count, u32 first) { return low_bits(count % 32) << first % 32; })},
      {v_bfrev_b32, each<Unary<u32>>([](u32 a) { return reverse_bits(a, 32); })},
      {v_ffbl_b32, each([](u32 a) { return first_one_from_low(a); })},
      {v_ffbh_u32, each([](u32 a) { return first_one_from_high(a, 32); })},
      {v_ffbh_i32, each([](i32 a) { return first_change_from_high(a, 32); })},
      {v_bcnt_u32_b32, each([](u32 a, u32 b) { return std::popcount(a) + b; })},
      {v_mbcnt_lo_u32_b32, each([](u32 mask, u32 b, Context at) { return count_lanes_below(mask, at.lane) + b; })},
      {v_mbcnt_hi_u32_b32,
       each([](u32 mask, u32 b, Context at) { return count_lanes_below(mask, std::max(at.lane, 32U) - 32) + b; })},
  });
}

template <class T>
void add_extrema(SemanticsTable& table, Opcode min, Opcode max, Opcode min3, Opcode max3, Opcode median) {
  table.add({
      {min, each([](T a, T b) { return std::min(a, b); })},
      {max, each([](T a, T b) { return std::max(a, b); })},
      {min3, each([](T a, T b, T c) { return std::min({a, b, c}); })},
      {max3, each([](T a, T b, T c) { return std::max({a, b, c}); })},
      {median, each([](T a, T b, T c) { return std::clamp(c, std::min(a, b), std::max(a, b)); })},
  });
}

template <class T>
void add_bounds(SemanticsTable& table, Opcode min_then_max, Opcode max_then_min) {
  table[min_then_max] = each([](T a, T b, T c) { return std::max(std::min(a, b), c); });
  table[max_then_min] = each([](T a, T b, T c) { return std::min(std::max(a, b), c); });
}

}  // namespace

void add_integers(SemanticsTable& table) {
  add_arithmetic(table);
  add_bitwise(table);
  add_extrema<u16>(table, v_min_u16, v_max_u16, v_min3_u16, v_max3_u16, v_med3_u16);
  add_extrema<i16>(table, v_min_i16, v_max_i16, v_min3_i16, v_max3_i16, v_med3_i16);
  add_extrema<u32>(table, v_min_u32, v_max_u32, v_min3_u32, v_max3_u32, v_med3_u32);
  add_extrema<i32>(table, v_min_i32, v_max_i32, v_min3_i32, v_max3_i32, v_med3_i32);
  add_bounds<u32>(table, v_minmax_u32, v_maxmin_u32);
  add_bounds<i32>(table, v_minmax_i32, v_maxmin_i32);
}

}  // namespace lanewise::rdna::sim
