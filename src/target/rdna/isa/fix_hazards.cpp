#include "target/rdna/isa/dataflow.h"
#include "target/rdna/isa/hazards.h"
#include "target/rdna/isa/passes.h"

namespace lanewise::rdna {

namespace {

// Avoids FPAtomicToDenormModeHazard, the only hazard that GFX10.1 and GFX10.3 share.
class FloatAtomics {
 public:
  explicit FloatAtomics(const Gpu& gpu) : gpu_(gpu) {}

  void visit(const Instruction& instruction, Edits& edits) {
    constexpr int32_t kWaitStates = 3;
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::s_denorm_mode && remaining_ > 0) {
      edits.insert({.opcode = Opcode::s_nop, .modifiers = {.immediate = remaining_ - 1}});
      remaining_ = 0;
    } else if (is_atomic(opcode) && name_of(opcode, gpu_.chip).find("_atomic_f") != std::string_view::npos) {
      remaining_ = kWaitStates;
    } else if (is_valu(info(opcode).format) || counts_of(instruction, gpu_)) {
      remaining_ = 0;
    } else {
      remaining_ = std::max(0, remaining_ - 1 - (opcode == Opcode::s_nop ? instruction.modifiers.immediate : 0));
    }
  }

  void leave_block(Edits& /*edits*/) {}

  bool merge(const FloatAtomics& other) {
    if (other.remaining_ <= remaining_) return false;
    remaining_ = other.remaining_;
    return true;
  }

 private:
  Gpu gpu_;
  int32_t remaining_ = 0;  // the wait states that must still pass before an s_denorm_mode
};

bool sets_denormal_mode(const Code& code) {
  return std::ranges::any_of(code.blocks, [](const std::vector<Instruction>& block) {
    return std::ranges::find(block, Opcode::s_denorm_mode, &Instruction::opcode) != block.end();
  });
}

}  // namespace

void fix_hazards(Code& code, const Gpu& gpu) {
  if (gpu.is_gfx11()) return fix_gfx11_hazards(code, gpu);
  if (gpu.is_gfx10_1()) fix_gfx10_1_hazards(code, gpu);
  if (sets_denormal_mode(code)) rewrite_forwards(code, FloatAtomics(gpu));
}

}  // namespace lanewise::rdna
