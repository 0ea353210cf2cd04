#include "target/rdna/simulator/step.h"

#include <algorithm>

#include "target/rdna/isa/encoding.h"
#include "target/rdna/simulator/hazards.h"
#include "target/rdna/simulator/semantics.h"

namespace lanewise::rdna::sim {
namespace {

class StepBuilder {
 public:
  StepBuilder(Step& step, const Gpu& gpu, uint32_t vgprs) : step_(step), gpu_(gpu), vgprs_(vgprs) {}

  void build(const Instruction& instruction) {
    step_.instruction = instruction;
    step_.format = info(instruction.opcode).format;
    step_.semantics = &semantics_of(instruction.opcode);
    step_.problem = forbidden_form(instruction, gpu_);
    if (step_.semantics->execute == nullptr) step_.problem = "the simulator does not model this instruction";
    note_named_registers();
    note_unnamed_registers();
    if (is_salu(step_.format) || is_valu(step_.format)) append_unnamed_inputs();
    extend_signed_literals();
  }

 private:
  RegisterSet registers_of(const Operand& operand, DataType type) {
    if (!operand.is_register() || operand.reg() == Register::null) return {};
    if (operand.reg() == Register::vccz) return registers_of(Register::vcc, DataType::mask);
    if (operand.reg() == Register::execz) return registers_of(Register::exec, DataType::mask);
    const uint32_t first = number_of(operand.reg());
    const uint32_t count = size_of(type, gpu_);
    if (!operand.is_vgpr() && operand.reg() >= Register::shared_base) return {};

    if (operand.is_vgpr() && first + count > kFirstVgpr + vgprs_)
      step_.problem = fmt::format("v{} is past the kernel's {} VGPRs", first + count - 1 - kFirstVgpr, vgprs_);
    const bool is_m0_or_exec = (operand.reg() == Register::m0 && count == 1) ||
                               (operand.reg() >= Register::exec && first + count <= number_of(Register::exec_hi) + 1);
    if (!operand.is_vgpr() && !is_m0_or_exec && first + count > number_of(Register::vcc_hi) + 1)
      step_.problem = "it uses a register past the last SGPR";
    return RegisterSet(low_bits(count)) << first;
  }

  void note_named_registers() {
    const Instruction& instruction = step_.instruction;
    const OpcodeInfo& row = info(instruction.opcode);
    for (uint32_t i = 0; i < instruction.sources.size(); ++i) {
      const RegisterSet registers = registers_of(instruction.sources[i], source_type(instruction, i, gpu_));
      step_.reads |= registers;
      if (row.sources[i] == DataType::mask) step_.lane_masks |= registers;
    }
    for (uint32_t i = 0; i < instruction.results.size(); ++i)
      step_.writes |= registers_of(instruction.results[i], row.results[i]);
  }

  void note_unnamed_registers() {
    const Opcode opcode = step_.opcode();
    const RegisterSet exec = registers_of(Register::exec, DataType::mask);
    const RegisterSet vcc = registers_of(Register::vcc, DataType::mask);
    const bool is_vector = is_valu(step_.format);
    // A load into half of a register leaves the other half alone, and does not read it.
    if (has(opcode, Trait::accumulates) && !has(opcode, Trait::loads)) step_.reads |= step_.writes;
    if (opcode == Opcode::v_swap_b32) step_.writes |= step_.reads;
    if (has(opcode, Trait::writes_exec)) step_.writes |= exec;
    if (has(opcode, Trait::writes_exec) && !is_vector) step_.reads |= exec;
    if (opcode == Opcode::s_cbranch_execz || opcode == Opcode::s_cbranch_execnz) step_.reads |= exec;
    if (has(opcode, Trait::reads_vcc)) step_.reads |= vcc;
    if (has(opcode, Trait::reads_vcc) && is_vector) step_.lane_masks |= vcc;
    if (has(opcode, Trait::indexed)) step_.reads.set(number_of(Register::m0));
  }

  void append_unnamed_inputs() {
    Instruction& instruction = step_.instruction;
    Modifiers& modifiers = instruction.modifiers;
    auto next = static_cast<size_t>(std::ranges::find(instruction.sources, Operand()) - instruction.sources.begin());
    if (has(instruction.opcode, Trait::accumulates) && !is_mixed_precision(instruction.opcode)) {
      if (bit(modifiers.op_sel, 3)) modifiers.op_sel |= 1 << next;
      instruction.sources[next++] = step_.result();
    }
    if (has(instruction.opcode, Trait::reads_vcc)) instruction.sources[next++] = Register::vcc;
    if (step_.format == Format::sopk) {
      const bool is_unsigned = name_of(instruction.opcode, gpu_.chip).ends_with("_u32");
      const auto bits = static_cast<uint16_t>(modifiers.immediate);
      instruction.sources[next] = Operand::constant(is_unsigned ? bits : static_cast<uint32_t>(sign_extend(bits, 16)));
    }
  }

  void extend_signed_literals() {
    if (name_of(step_.opcode(), Chip::gfx1030).find("_i64") == std::string_view::npos) return;
    for (uint32_t i = 0; i < step_.instruction.sources.size(); ++i) {
      Operand& source = step_.instruction.sources[i];
      if (source.is_constant() && info(step_.opcode()).sources[i] == DataType::b64 && source.bits() >> 32 == 0)
        source = Operand::constant(sign_extend(source.bits(), 32));
    }
  }

  Step& step_;
  const Gpu& gpu_;
  uint32_t vgprs_;
};

}  // namespace

std::string name_of_first(const RegisterSet& registers) {
  uint32_t number = 0;
  while (!registers[number]) ++number;
  if (number >= kFirstVgpr) return fmt::format("v{}", number - kFirstVgpr);
  if (kExec[number]) return "exec";
  if (kVcc[number]) return "vcc";
  return number == number_of(Register::m0) ? "m0" : fmt::format("s{}", number);
}

Step make_step(std::span<const uint32_t> words, const Gpu& gpu, uint32_t vgprs) {
  Step step;
  const std::optional<Decoded> decoded = decode(words, gpu);
  if (!decoded) {
    step.problem = "this is no instruction that Lanewise knows, or it has a form that this chip does not allow";
    return step;
  }
  step.size = decoded->size * 4;
  StepBuilder(step, gpu, vgprs).build(decoded->instruction);
  if (decoded->second) {
    step.second = std::make_unique<Step>();
    StepBuilder(*step.second, gpu, vgprs).build(*decoded->second);
    step.reads |= step.second->reads;
    step.writes |= step.second->writes;
    if (step.problem.empty()) step.problem = step.second->problem;
  }
  return step;
}

}  // namespace lanewise::rdna::sim
