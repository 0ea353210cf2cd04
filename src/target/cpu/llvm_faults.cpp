// Works around three of LLVM's miscompilations. The x86 instructions are matched by name, because LLVM does not install
// the header that numbers them.

#include "target/cpu/llvm_faults.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

#include <algorithm>
#include <map>
#include <string>

namespace lanewise::cpu {
namespace {

// Maps each move between mask registers to the `kand` of the same width.
std::map<unsigned, unsigned> ands_for_mask_moves(const llvm::TargetInstrInfo& instructions) {
  std::map<llvm::StringRef, unsigned> opcodes;
  for (unsigned opcode = 0; opcode < instructions.getNumOpcodes(); ++opcode) {
    const llvm::StringRef name = instructions.getName(opcode);
    if (name.starts_with("KMOV") || name.starts_with("KAND")) opcodes[name] = opcode;
  }
  std::map<unsigned, unsigned> ands;
  for (const std::string width : {"B", "W", "D"})
    ands[opcodes.at("KMOV" + width + "kk")] = opcodes.at("KAND" + width + "kk");
  return ands;
}

// Selection uses a narrow `kmov` between masks to clear the upper bits, as for a masked store of only 8 bytes. The
// register allocator takes it for a plain copy, and may drop it when it spills. `kand k, k` does the same and stays.
void keep_zero_extension(llvm::MachineInstr& instruction, const llvm::TargetInstrInfo& instructions) {
  static const std::map<unsigned, unsigned> kAnds = ands_for_mask_moves(instructions);
  const auto found = kAnds.find(instruction.getOpcode());
  if (found == kAnds.end()) return;
  const llvm::MachineOperand source = instruction.getOperand(1);
  instruction.setDesc(instructions.get(found->second));
  instruction.addOperand(source);
}

// A conditional `(x & k) | (y & ~k)`, where k is a constant, becomes a masked `vpternlog`. When selection reorders the
// operands to take one from memory, it confuses two of the orders. Since k is the only constant, the kind of the memory
// operand tells which order it really is.
void mend_truth_table(llvm::MachineInstr& instruction, const llvm::TargetInstrInfo& instructions) {
  constexpr uint8_t kThirdSelects = 0xe4;   // c ? a : b
  constexpr uint8_t kSecondSelects = 0xb8;  // b ? c : a
  const llvm::StringRef name = instructions.getName(instruction.getOpcode());
  if (!name.starts_with("VPTERNLOG") || !(name.ends_with("rmik") || name.ends_with("rmbik"))) return;
  llvm::MachineOperand& table = instruction.getOperand(instruction.getNumExplicitOperands() - 1);
  const auto selected = static_cast<uint8_t>(table.getImm());
  if (selected != kThirdSelects && selected != kSecondSelects) return;
  const bool loads_constant = std::ranges::any_of(instruction.operands(), &llvm::MachineOperand::isCPI);
  table.setImm(static_cast<int8_t>(loads_constant ? kThirdSelects : kSecondSelects));
}

// AArch64's machine combiner fuses a product into any addition that allows contraction, even if the product forbids it.
// Selection has already fused the pairs in which both allow it, so the permission can go.
void forbid_late_fusion(llvm::MachineInstr& instruction) { instruction.clearFlag(llvm::MachineInstr::FmContract); }

}  // namespace

void mend_faults(llvm::MachineFunction& function, Isa isa) {
  const llvm::TargetInstrInfo& instructions = *function.getSubtarget().getInstrInfo();
  for (llvm::MachineBasicBlock& block : function) {
    for (llvm::MachineInstr& instruction : block) {
      if (kIsArm) forbid_late_fusion(instruction);
      if (isa.has(Feature::avx512)) {
        keep_zero_extension(instruction, instructions);
        mend_truth_table(instruction, instructions);
      }
    }
  }
}

}  // namespace lanewise::cpu
