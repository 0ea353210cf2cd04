// The scalar ALU. One lambda serves both widths of an operation: sources are zero-extended, and the result is
// truncated.

#include <algorithm>

#include "target/machine/simulation/bit_operations.h"
#include "target/rdna/simulator/scalars.h"

namespace lanewise::rdna::sim {

void execute_scalar(Wave& wave, const Step& step) {
  const OpcodeInfo& row = info(step.opcode());
  const auto words = [](DataType type) { return type == DataType::b64 ? 2U : 1U; };
  const uint32_t result_words = words(row.results[0]);
  // If the opcode has no second source, `b` may hold the result register's old value, which step.cpp appends to the
  // sources of an instruction such as s_bitset0.
  const uint32_t second_words = row.sources[1] == DataType::none ? result_words : words(row.sources[1]);
  Scalars x{.a = wave.read(step.source(0), words(row.sources[0])),
            .b = wave.read(step.source(1), second_words),
            .bits = 32 * std::max(result_words, words(row.sources[0])),
            .scc = wave.scc,
            .outcomes = step.semantics->outcomes};
  wave.write(step.result(), step.semantics->scalar(x), result_words);
  wave.scc = x.scc;
}

namespace {

using enum Opcode;

// Makes an instruction that returns F's result, and sets SCC if that is not zero.
template <class F>
Semantics tested(F) {
  return scalar([](Scalars& x) {
    const uint64_t result = static_cast<uint64_t>(F()(x)) & low_bits(x.bits);
    x.scc = result != 0;
    return result;
  });
}

// Makes an instruction that returns F's result, and sets SCC if the exact result does not fit in a T.
template <class T, class F>
Semantics overflowing(F) {
  return scalar([](Scalars& x) {
    const auto exact = static_cast<int64_t>(F()(x));
    x.scc = exact != static_cast<T>(exact);
    return exact;
  });
}

// Makes an instruction that returns its first source and sets SCC if F is true, and otherwise returns its second source
// and clears SCC.
template <class F>
Semantics choosing(F) {
  return scalar([](Scalars& x) {
    x.scc = F()(x);
    return x.scc ? x.a : x.b;
  });
}

// Says which value of EXEC an instruction that changes EXEC writes to its result.
enum class Saved : uint8_t { old_exec, new_exec };

template <Saved Which, class F>
Semantics setting_exec(F) {
  return {[](Wave& wave, const Step& step) {
    const uint32_t words = size_of(info(step.opcode()).results[0], wave.gpu());
    const uint64_t old = wave.read(Register::exec, words);
    const uint64_t exec = F()(wave.read(step.source(0), words), old) & low_bits(32 * words);
    wave.write(step.result(), Which == Saved::old_exec ? old : exec, words);
    wave.write(Register::exec, exec, words);
    wave.scc = exec != 0;
  }};
}

void move_indexed(Wave& wave, const Step& step, bool indexes_source) {
  const uint32_t words = size_of(info(step.opcode()).results[0], wave.gpu());
  const Register base = (indexes_source ? step.source(0) : step.result()).reg();
  const uint64_t number = number_of(base) + wave.read(Register::m0);
  if (number + words > kSgprCount) object("m0 indexes past the last SGPR");
  const Operand indexed = static_cast<Register>(number);
  wave.write(indexes_source ? step.result() : indexed, wave.read(indexes_source ? indexed : step.source(0), words),
             words);
}

uint64_t whole_quads(uint64_t mask) { return ((mask | mask >> 1 | mask >> 2 | mask >> 3) & 0x1111111111111111) * 0xf; }

uint64_t double_bits(uint64_t bits) {
  uint64_t result = 0;
  for_each_lane(bits, [&](uint32_t i) { result |= uint64_t{3} << (2 * i); });
  return result;
}

void add_bitwise(SemanticsTable& table) {
  // Gives the 32-bit and the 64-bit opcode that share one behaviour.
  struct Widths {
    Opcode narrow, wide;
    Semantics semantics;
  };
  const auto and_not_exec = [](uint64_t a, uint64_t exec) { return a & ~exec; };
  const auto exec_and_not = [](uint64_t a, uint64_t exec) { return ~a & exec; };
  const std::initializer_list<Widths> rows = {
      {s_mov_b32, s_mov_b64, scalar([](Scalars& x) { return x.a; })},
      {s_cmov_b32, s_cmov_b64, scalar([](Scalars& x) { return x.scc ? x.a : x.b; })},
      {s_cselect_b32, s_cselect_b64, scalar([](Scalars& x) { return x.scc ? x.a : x.b; })},
      {s_not_b32, s_not_b64, tested([](Scalars& x) { return ~x.a; })},
      {s_and_b32, s_and_b64, tested([](Scalars& x) { return x.a & x.b; })},
      {s_or_b32, s_or_b64, tested([](Scalars& x) { return x.a | x.b; })},
      {s_xor_b32, s_xor_b64, tested([](Scalars& x) { return x.a ^ x.b; })},
      {s_andn2_b32, s_andn2_b64, tested([](Scalars& x) { return x.a & ~x.b; })},
      {s_orn2_b32, s_orn2_b64, tested([](Scalars& x) { return x.a | ~x.b; })},
      {s_nand_b32, s_nand_b64, tested([](Scalars& x) { return ~(x.a & x.b); })},
      {s_nor_b32, s_nor_b64, tested([](Scalars& x) { return ~(x.a | x.b); })},
      {s_xnor_b32, s_xnor_b64, tested([](Scalars& x) { return ~(x.a ^ x.b); })},
      {s_lshl_b32, s_lshl_b64, tested([](Scalars& x) { return x.a << x.b % x.bits; })},
      {s_lshr_b32, s_lshr_b64, tested([](Scalars& x) { return x.a >> x.b % x.bits; })},
      {s_ashr_i32, s_ashr_i64, tested([](Scalars& x) { return x.signed_a() >> x.b % x.bits; })},
      {s_bfm_b32, s_bfm_b64, scalar([](Scalars& x) { return low_bits(x.a % x.bits) << x.b % x.bits; })},
      {s_bfe_u32, s_bfe_u64, tested([](Scalars& x) { return x.a >> x.b % x.bits & low_bits(field(x.b, 16, 7)); })},
      {s_bfe_i32, s_bfe_i64,
       tested([](Scalars& x) { return signed_field(x.signed_a(), x.b % x.bits, field(x.b, 16, 7)); })},
      {s_wqm_b32, s_wqm_b64, tested([](Scalars& x) { return whole_quads(x.a); })},
      {s_brev_b32, s_brev_b64, scalar([](Scalars& x) { return reverse_bits(x.a, x.bits); })},
      {s_bcnt0_i32_b32, s_bcnt0_i32_b64, tested([](Scalars& x) { return x.bits - std::popcount(x.a); })},
      {s_bcnt1_i32_b32, s_bcnt1_i32_b64, tested([](Scalars& x) { return std::popcount(x.a); })},
      {s_ff1_i32_b32, s_ff1_i32_b64, scalar([](Scalars& x) { return first_one_from_low(x.a); })},
      {s_flbit_i32_b32, s_flbit_i32_b64, scalar([](Scalars& x) { return first_one_from_high(x.a, x.bits); })},
      {s_flbit_i32, s_flbit_i32_i64, scalar([](Scalars& x) { return first_change_from_high(x.signed_a(), x.bits); })},
      {s_bitset0_b32, s_bitset0_b64, scalar([](Scalars& x) { return x.b & ~(uint64_t{1} << x.a % x.bits); })},
      {s_bitset1_b32, s_bitset1_b64, scalar([](Scalars& x) { return x.b | uint64_t{1} << x.a % x.bits; })},
      {s_bitcmp0_b32, s_bitcmp0_b64, tested([](Scalars& x) { return ~x.a >> x.b % x.bits & 1; })},
      {s_bitcmp1_b32, s_bitcmp1_b64, tested([](Scalars& x) { return x.a >> x.b % x.bits & 1; })},
      {s_and_saveexec_b32, s_and_saveexec_b64, setting_exec<Saved::old_exec>(std::bit_and())},
      {s_or_saveexec_b32, s_or_saveexec_b64, setting_exec<Saved::old_exec>(std::bit_or())},
      {s_xor_saveexec_b32, s_xor_saveexec_b64, setting_exec<Saved::old_exec>(std::bit_xor())},
      {s_andn1_saveexec_b32, s_andn1_saveexec_b64, setting_exec<Saved::old_exec>(exec_and_not)},
      {s_andn2_saveexec_b32, s_andn2_saveexec_b64, setting_exec<Saved::old_exec>(and_not_exec)},
      {s_orn2_saveexec_b32, s_orn2_saveexec_b64,
       setting_exec<Saved::old_exec>([](uint64_t a, uint64_t exec) { return a | ~exec; })},
      {s_andn1_wrexec_b32, s_andn1_wrexec_b64, setting_exec<Saved::new_exec>(exec_and_not)},
      {s_andn2_wrexec_b32, s_andn2_wrexec_b64, setting_exec<Saved::new_exec>(and_not_exec)},
      {s_movrels_b32, s_movrels_b64, {[](Wave& wave, const Step& step) { move_indexed(wave, step, true); }}},
      {s_movreld_b32, s_movreld_b64, {[](Wave& wave, const Step& step) { move_indexed(wave, step, false); }}},
  };
  for (const Widths& row : rows) table[row.narrow] = table[row.wide] = row.semantics;
}

void add_arithmetic(SemanticsTable& table) {
  table.add({
      {s_add_u32, overflowing<uint32_t>([](Scalars& x) { return x.a + x.b; })},
      {s_sub_u32, overflowing<uint32_t>([](Scalars& x) { return x.a - x.b; })},
      {s_addc_u32, overflowing<uint32_t>([](Scalars& x) { return x.a + x.b + (x.scc ? 1 : 0); })},
      {s_subb_u32, overflowing<uint32_t>([](Scalars& x) { return x.a - x.b - (x.scc ? 1 : 0); })},
      {s_add_i32, overflowing<int32_t>([](Scalars& x) { return x.signed_a() + x.signed_b(); })},
      {s_sub_i32, overflowing<int32_t>([](Scalars& x) { return x.signed_a() - x.signed_b(); })},
      {s_lshl1_add_u32, overflowing<uint32_t>([](Scalars& x) { return (x.a << 1) + x.b; })},
      {s_lshl2_add_u32, overflowing<uint32_t>([](Scalars& x) { return (x.a << 2) + x.b; })},
      {s_lshl3_add_u32, overflowing<uint32_t>([](Scalars& x) { return (x.a << 3) + x.b; })},
      {s_lshl4_add_u32, overflowing<uint32_t>([](Scalars& x) { return (x.a << 4) + x.b; })},
      {s_min_i32, choosing([](Scalars& x) { return x.signed_a() < x.signed_b(); })},
      {s_min_u32, choosing([](Scalars& x) { return x.a < x.b; })},
      {s_max_i32, choosing([](Scalars& x) { return x.signed_a() > x.signed_b(); })},
      {s_max_u32, choosing([](Scalars& x) { return x.a > x.b; })},
      {s_mul_i32, scalar([](Scalars& x) { return x.a * x.b; })},
      {s_mul_hi_u32, scalar([](Scalars& x) { return x.a * x.b >> 32; })},
      {s_mul_hi_i32, scalar([](Scalars& x) { return x.signed_a() * x.signed_b() >> 32; })},
      {s_abs_i32, tested([](Scalars& x) { return std::abs(x.signed_a()); })},
      {s_absdiff_i32, tested([](Scalars& x) { return std::abs(sign_extend(x.a - x.b, 32)); })},
      {s_sext_i32_i8, scalar([](Scalars& x) { return sign_extend(x.a, 8); })},
      {s_sext_i32_i16, scalar([](Scalars& x) { return sign_extend(x.a, 16); })},
      {s_bitreplicate_b64_b32, scalar([](Scalars& x) { return double_bits(x.a); })},
      {s_pack_ll_b32_b16, scalar([](Scalars& x) { return pack_halves(x.a, x.b); })},
      {s_pack_lh_b32_b16, scalar([](Scalars& x) { return pack_halves(x.a, x.b >> 16); })},
      {s_pack_hl_b32_b16, scalar([](Scalars& x) { return pack_halves(x.a >> 16, x.b); })},
      {s_pack_hh_b32_b16, scalar([](Scalars& x) { return pack_halves(x.a >> 16, x.b >> 16); })},
      {s_cmovk_i32, scalar([](Scalars& x) { return x.scc ? x.b : x.a; })},
  });
  table.add({{s_movk_i32, table[s_mov_b32]}, {s_addk_i32, table[s_add_i32]}, {s_mulk_i32, table[s_mul_i32]}});
}

}  // namespace

void add_scalar_alu(SemanticsTable& table) {
  add_bitwise(table);
  add_arithmetic(table);
}

}  // namespace lanewise::rdna::sim
