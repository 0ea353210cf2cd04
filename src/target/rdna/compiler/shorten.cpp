// Before: an instruction on real registers.
// After: the same, in a form that has a shorter encoding if there is one.

#include <algorithm>

#include "target/rdna/compiler/passes.h"
#include "target/rdna/isa/legality.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;

// Each opcode of a pair does what the other does with its first two sources exchanged.
constexpr std::array kMirrors = std::to_array<std::pair<Opcode, Opcode>>({
    {v_sub_nc_u32, v_subrev_nc_u32},
    {v_sub_f32, v_subrev_f32},
    {v_sub_f16, v_subrev_f16},
    {v_cmp_lt_u32, v_cmp_gt_u32},
    {v_cmp_le_u32, v_cmp_ge_u32},
    {v_cmp_lt_i32, v_cmp_gt_i32},
    {v_cmp_le_i32, v_cmp_ge_i32},
    {v_cmp_lt_f32, v_cmp_gt_f32},
    {v_cmp_le_f32, v_cmp_ge_f32},
    {v_cmp_nlt_f32, v_cmp_ngt_f32},
    {v_cmp_nle_f32, v_cmp_nge_f32},
    {v_cmp_lt_u64, v_cmp_gt_u64},
    {v_cmp_le_u64, v_cmp_ge_u64},
    {v_cmp_lt_i64, v_cmp_gt_i64},
    {v_cmp_le_i64, v_cmp_ge_i64},
});

std::optional<Opcode> mirror_of(Opcode opcode) {
  if (has(opcode, Trait::commutative)) return opcode;
  for (const auto& [a, b] : kMirrors) {
    if (opcode == a || opcode == b) return opcode == a ? b : a;
  }
  return std::nullopt;
}

// The short encodings need their second source to be a VGPR.
void put_vgpr_second(Instruction& instruction) {
  if (!instruction.sources[0].is_vgpr() || instruction.sources[1].is_vgpr()) return;
  const std::optional<Opcode> mirror = mirror_of(instruction.opcode);
  if (!mirror) return;
  instruction.opcode = *mirror;
  std::swap(instruction.sources[0], instruction.sources[1]);
}

void shorten_fma(Instruction& fma, const Gpu& gpu) {
  auto& [a, b, addend, unused] = fma.sources;
  if (!b.is_vgpr()) return;
  const bool is_single = fma.opcode == v_fma_f32;
  if (addend == fma.results[0]) {
    fma = {is_single ? v_fmac_f32 : v_fmac_f16, fma.results, {a, b}};
  } else if (is_single && is_literal(fma, 2, gpu) && !is_literal(fma, 0, gpu)) {
    fma.opcode = v_fmaak_f32;
  } else if (is_single && addend.is_vgpr() && is_literal(fma, 0, gpu)) {
    fma = {v_fmamk_f32, fma.results, {b, a, addend}};
  }
}

}  // namespace

void shorten(Instruction& instruction, const Gpu& gpu) {
  const Format format = info(instruction.opcode).format;
  const bool is_fma = instruction.opcode == v_fma_f32 || instruction.opcode == v_fma_f16;
  if ((format != Format::vop2 && format != Format::vopc && !is_fma) || instruction.modifiers != Modifiers{}) return;
  put_vgpr_second(instruction);
  if (is_fma) shorten_fma(instruction, gpu);
}

}  // namespace lanewise::rdna
