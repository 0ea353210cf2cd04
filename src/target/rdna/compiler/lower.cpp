// Before: every operand has a register.
// After: every instruction is the hardware's. Scalars spill to lanes of VGPRs, and vectors to scratch.

#include <algorithm>

#include "target/machine/parallel_copy.h"
#include "target/rdna/compiler/passes.h"
#include "target/rdna/isa/legality.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;
using Kind = machine::Instruction::Kind;
using Step = machine::CopyStep;

Operand operand_of(const Virtual& operand) {
  if (operand.kind == Virtual::Kind::none) return {};
  return operand.is_constant() ? Operand::constant(operand.bits) : Operand(register_of(operand));
}

Instruction physical_form(const Selected& selected, const machine::Instruction& native) {
  Instruction instruction{.opcode = opcode_of(native), .modifiers = selected.detail_of(native).modifiers};
  size_t count = 0;
  for (const Virtual& result : native.results) {
    if (!result.is_joined) instruction.results[count++] = operand_of(result);
  }
  count = 0;
  for (const Virtual& source : native.sources) {
    // A source in a fixed register is implicit in the instruction.
    if (!source.is_joined && source.placement != Virtual::Placement::fixed)
      instruction.sources[count++] = operand_of(source);
  }
  shorten(instruction, selected.gpu);
  return instruction;
}

// Turns allocated machine instructions, including moves, spills and macros, into RDNA instructions.
class Lowering {
 public:
  Lowering(const Selected& selected, const Frame& frame, const Binary& binary)
      : selected_(selected), gpu_(selected.gpu), frame_(frame), binary_(binary) {}

  LoweredBlock lower(const machine::Block& block) {
    out_.reserve(block.instructions.size());
    for (const machine::Instruction& instruction : block.instructions) lower(instruction);
    spare_holds_.reset();
    LoweredBlock lowered{std::exchange(out_, {})};
    const std::vector<BlockIndex>& successors = block.edges.scalar.successors;
    if (!successors.empty()) lowered.next = successors[0];
    if (successors.size() == 2) {
      lowered.branch = static_cast<Opcode>(block.branch);
      lowered.target = successors[1];
    }
    return lowered;
  }

 private:
  void lower(const machine::Instruction& instruction) {
    switch (instruction.kind) {
      case Kind::native: out_.push_back(physical_form(selected_, instruction)); break;
      case Kind::macro: expand_macro(selected_, frame_, instruction, out_); break;
      case Kind::start: start(); break;
      case Kind::spill: transfer(instruction.sources[0], instruction.detail, true); break;
      case Kind::reload: transfer(instruction.result(), instruction.detail, false); break;
      default: move(instruction);
    }
  }

  // Emits the prologue for a GFX10 kernel that uses scratch memory. It points FLAT_SCRATCH at the wave's scratch, and
  // then moves the workgroup's ids down to s2 onwards, where instruction selection assumed that they are.
  void start() {
    constexpr int32_t kWholeRegister = 31 << 11;
    constexpr int32_t kFlatScratchLow = 20;
    if (binary_.scratch_bytes == 0 || gpu_.is_gfx11()) return;
    const auto ids = static_cast<uint32_t>(std::ranges::count(binary_.uses_workgroup_id, true));
    out_.push_back({s_add_u32, {sgpr(2)}, {sgpr(2), sgpr(4 + ids)}});
    out_.push_back({s_addc_u32, {sgpr(3)}, {sgpr(3), Operand::constant(0)}});
    out_.push_back({s_setreg_b32, {}, {sgpr(2)}, {.immediate = kWholeRegister | kFlatScratchLow}});
    out_.push_back({s_setreg_b32, {}, {sgpr(3)}, {.immediate = kWholeRegister | (kFlatScratchLow + 1)}});
    for (uint32_t i = 0; i < ids; ++i) out_.push_back({s_mov_b32, {sgpr(2 + i)}, {sgpr(4 + i)}});
  }

  void transfer(const Virtual& value, uint32_t slot, bool stores) {
    for (uint32_t part = 0; part < value.size; ++part) {
      const Register reg = register_of(value) + part;
      value.bank == Bank::scalar ? transfer_scalar(reg, slot + part, stores)
                                 : transfer_vector(reg, slot + part, stores);
    }
  }

  void transfer_scalar(Register reg, uint32_t slot, bool stores) {
    const Register lanes = frame_.spill_lanes + (slot / gpu_.wave_size);
    const Operand lane = Operand::constant(slot % gpu_.wave_size);
    out_.push_back(stores ? Instruction{v_writelane_b32, {lanes}, {reg, lane}}
                          : Instruction{v_readlane_b32, {reg}, {lanes, lane}});
  }

  void transfer_vector(Register reg, uint32_t slot, bool stores) {
    const uint32_t offset = frame_.spill_offset + (4 * slot);
    const uint32_t base = offset & ~static_cast<uint32_t>(immediate_range(scratch_load_dword, gpu_).most);
    Operand address;
    if (base != 0 || gpu_.is_gfx10_1()) {
      address = frame_.spare_sgpr;
      if (std::exchange(spare_holds_, base) != base) out_.push_back({s_mov_b32, {address}, {Operand::constant(base)}});
    }
    const Modifiers modifiers{.immediate = static_cast<int32_t>(offset - base)};
    out_.push_back(stores ? Instruction{scratch_store_dword, {}, {Operand(), address, reg}, modifiers}
                          : Instruction{scratch_load_dword, {reg}, {Operand(), address}, modifiers});
  }

  void move(const machine::Instruction& instruction) {
    const std::vector<Step> steps = sequence(instruction);
    for (size_t i = 0; i < steps.size(); ++i) {
      if (instruction.result().bank == Bank::vector) {
        move_vector(steps[i]);
      } else if (i + 1 < steps.size() && move_scalar_pair(steps[i], steps[i + 1])) {
        ++i;
      } else {
        move_scalar(steps[i]);
      }
    }
  }

  void move_vector(const Step& step) {
    const Operand source = step.kind == Step::Kind::constant ? Operand::constant(step.bits) : vgpr(step.from);
    out_.push_back({step.kind == Step::Kind::swap ? v_swap_b32 : v_mov_b32, {vgpr(step.to)}, {source}});
  }

  bool move_scalar_pair(const Step& low, const Step& high) {
    if (low.kind != high.kind || low.kind == Step::Kind::swap || low.to % 2 != 0 || high.to != low.to + 1) return false;
    const uint64_t bits = low.bits | (uint64_t{high.bits} << 32);
    const bool is_constant = low.kind == Step::Kind::constant;
    if (is_constant ? !is_inline_constant(bits, DataType::b64, gpu_) : low.from % 2 != 0 || high.from != low.from + 1)
      return false;
    out_.push_back({s_mov_b64, {sgpr(low.to)}, {is_constant ? Operand::constant(bits) : sgpr(low.from)}});
    return true;
  }

  // A swap goes through the spare SGPR, because three XORs would change SCC.
  void move_scalar(const Step& step) {
    const auto copy = [&](Register to, Operand from) { out_.push_back({s_mov_b32, {to}, {from}}); };
    if (step.kind == Step::Kind::swap) copy(frame_.spare_sgpr, sgpr(step.to));
    copy(sgpr(step.to), step.kind == Step::Kind::constant ? Operand::constant(step.bits) : sgpr(step.from));
    if (step.kind != Step::Kind::swap) return;
    copy(sgpr(step.from), frame_.spare_sgpr);
    spare_holds_.reset();
  }

  const Selected& selected_;
  const Gpu& gpu_;
  const Frame& frame_;
  const Binary& binary_;
  std::vector<Instruction> out_;
  std::optional<uint32_t> spare_holds_;
};

}  // namespace

std::vector<LoweredBlock> lower(const Selected& selected, const Frame& frame, const Binary& binary) {
  Lowering lowering(selected, frame, binary);
  std::vector<LoweredBlock> blocks;
  for (const machine::Block& block : selected.program.blocks) blocks.push_back(lowering.lower(block));
  return blocks;
}

}  // namespace lanewise::rdna
