#include "target/rdna/simulator/wave.h"

#include "target/rdna/simulator/semantics.h"

namespace lanewise::rdna::sim {

Wave::Wave(const Program& kernel, SharedState& workgroup, uint32_t wave_index, std::span<std::byte> wave_scratch)
    : program(kernel),
      shared(workgroup),
      index(wave_index),
      scratch(wave_scratch),
      pc(kernel.entry),
      mode{kernel.descriptor.mode},
      waits(kernel.gpu, kernel.descriptor.vgprs),
      hazards_(hazard_rules(kernel.gpu)) {
  sgprs_.fill(kJunk);
  Row junk{};
  junk.fill(kJunk);
  vgprs_.assign(size_t{halves()} * vgpr_count(), junk);
}

uint64_t Wave::read(const Operand& operand, uint32_t words) const {
  const uint64_t mask = low_bits(32 * words);
  if (!operand.is_register()) return operand.bits() & mask;
  switch (operand.reg()) {
    case Register::null: return 0;
    case Register::shared_base: return kSharedAperture & mask;
    case Register::shared_limit: return (kSharedAperture | UINT32_MAX) & mask;
    case Register::private_base: return kPrivateAperture & mask;
    case Register::private_limit: return (kPrivateAperture | UINT32_MAX) & mask;
    case Register::vccz: return read_mask(Register::vcc) == 0 ? 1 : 0;
    case Register::execz: return exec() == 0 ? 1 : 0;
    case Register::scc: return scc ? 1 : 0;
    default: break;
  }
  const uint32_t number = number_of(operand.reg());
  if (number + words > sgprs_.size()) object("a source is not a scalar register");
  return words == 1 ? sgprs_[number] : sgprs_[number] | uint64_t{sgprs_[number + 1]} << 32;
}

void Wave::write(const Operand& operand, uint64_t bits, uint32_t words) {
  if (operand.is_off() || operand.reg() == Register::null) return;
  const uint32_t number = number_of(operand.reg());
  if (number + words > sgprs_.size()) object("the result is not a scalar register");
  for (uint32_t word = 0; word < words; ++word) sgprs_[number + word] = field(bits, 32 * word, 32);
}

uint64_t Wave::touched_lanes(const Step& step) const {
  const Modifiers& modifiers = step.modifiers();
  switch (step.opcode()) {
    case Opcode::v_readlane_b32:
    case Opcode::v_writelane_b32: return uint64_t{1} << read(step.source(1)) % gpu().wave_size;
    case Opcode::v_permlane16_b32:
    case Opcode::v_permlanex16_b32: return bit(modifiers.op_sel, 0) ? UINT64_MAX : exec();
    default: return modifiers.dpp && modifiers.dpp->fetch_inactive ? UINT64_MAX : exec();
  }
}

void Wave::run(uint32_t limit, uint64_t& executed) {
  const Step* step = program.step_at(pc);
  try {
    for (; limit != 0 && state == State::running; --limit) {
      if (!step->problem.empty()) throw Objection(step->problem);
      waits.check(*step, touched_lanes(*step));
      for (const std::unique_ptr<HazardRule>& rule : hazards_) rule->check(*step);
      pc += step->size;
      step->semantics->execute(*this, *step);
      ++executed;

      const Step* next = program.step_at(pc);
      if (next == nullptr && state != State::ended) object("control goes to {:#x}, where no instruction starts", pc);
      step = next;
    }
  } catch (const Objection& objection) {
    throw program.fault(*step, objection.what());
  }
}

}  // namespace lanewise::rdna::sim
