#include "target/rdna/isa/accesses.h"

namespace lanewise::rdna {

namespace {

void add(RegisterRanges& ranges, Operand operand, uint32_t size) {
  if (!operand.is_register() || operand == Register::null) return;
  const uint32_t first = number_of(operand.reg());
  if (first >= kExec.end && !operand.is_vgpr()) return;
  ranges.add({static_cast<uint16_t>(first), static_cast<uint16_t>(std::min(first + size, kRegisterNumbers))});
}

// Returns how many registers an indexed operand may touch, since M0 may select any register from this one up.
uint32_t rest_of_file(Operand operand) {
  const uint32_t first = number_of(operand.reg());
  return operand.is_vgpr() ? kVgprCount : std::max(kSgprCount, first + 1) - first;
}

}  // namespace

Accesses::Accesses(const Instruction& instruction, const Gpu& gpu) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  const OpcodeInfo& row = info(opcode);
  const auto& [result, carry] = instruction.results;
  for (uint32_t i = 0; i < instruction.sources.size(); ++i)
    if (instruction.sources[i].is_register())
      add(reads, instruction.sources[i], size_of(source_type(instruction, i, gpu), gpu));
  add(writes, result, size_of(row.results[0], gpu));
  add(writes, carry, gpu.mask_size());

  const std::optional<Sdwa>& sdwa = instruction.modifiers.sdwa;
  if (has(opcode, Trait::accumulates) || (sdwa && sdwa->unused == Sdwa::Unused::preserve))
    add(reads, result, size_of(row.results[0], gpu));
  if (opcode == v_swap_b32) add(writes, instruction.sources[0], 1);
  if (has(opcode, Trait::reads_vcc)) add(reads, Register::vcc, gpu.mask_size());
  if (has(opcode, Trait::writes_exec)) add(writes, Register::exec, gpu.mask_size());
  if ((has(opcode, Trait::writes_exec) && is_salu(row.format)) || opcode == s_cbranch_execz ||
      opcode == s_cbranch_execnz)
    add(reads, Register::exec, gpu.mask_size());
  if (has(opcode, Trait::indexed)) {
    add(reads, Register::m0, 1);
    if (opcode == s_movrels_b32 || opcode == s_movrels_b64 || opcode == v_movrels_b32)
      add(reads, instruction.sources[0], rest_of_file(instruction.sources[0]));
    else
      add(writes, result, rest_of_file(result));
  }
}

}  // namespace lanewise::rdna
