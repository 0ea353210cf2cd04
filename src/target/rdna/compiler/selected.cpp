#include "target/rdna/compiler/selected.h"

namespace lanewise::rdna {

Opcode opcode_for(MaskOp op, const Gpu& gpu) {
  using enum Opcode;
  // The rows are in the order of MaskOp, and each has the opcodes for wave32 and for wave64.
  static constexpr std::array<std::pair<Opcode, Opcode>, 14> kForms = {{
      {s_mov_b32, s_mov_b64},
      {s_not_b32, s_not_b64},
      {s_and_b32, s_and_b64},
      {s_or_b32, s_or_b64},
      {s_xor_b32, s_xor_b64},
      {s_xnor_b32, s_xnor_b64},
      {s_andn2_b32, s_andn2_b64},
      {s_orn2_b32, s_orn2_b64},
      {s_cselect_b32, s_cselect_b64},
      {s_lshl_b32, s_lshl_b64},
      {s_ff1_i32_b32, s_ff1_i32_b64},
      {s_and_saveexec_b32, s_and_saveexec_b64},
      {s_andn1_saveexec_b32, s_andn1_saveexec_b64},
      {s_or_saveexec_b32, s_or_saveexec_b64},
  }};
  const auto [narrow, wide] = kForms[static_cast<size_t>(op)];
  return gpu.is_wave64() ? wide : narrow;
}

std::string print(const Selected& selected) {
  return machine::print(selected.program, [&](const machine::Instruction& instruction) -> std::string {
    constexpr std::array<std::string_view, 2> kMacroNames = {"combine_lanes", "shuffle_halves"};
    if (instruction.kind == machine::Instruction::Kind::macro) return std::string(kMacroNames[instruction.opcode]);
    const int32_t immediate = selected.detail_of(instruction).modifiers.immediate;
    return std::string(name_of(opcode_of(instruction), selected.gpu.chip)) +
           (immediate != 0 ? " #" + std::to_string(immediate) : "");
  });
}

}  // namespace lanewise::rdna
