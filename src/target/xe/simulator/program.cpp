#include "target/xe/simulator/program.h"

#include <algorithm>

#include "support/error.h"
#include "target/xe/isa/encoding.h"
#include "target/xe/simulator/flags.h"
#include "target/xe/simulator/semantics.h"

namespace lanewise::xe::sim {
namespace {

// Returns the size of an instruction that does not decode, from the bit that says whether it is compacted.
uint32_t size_of_undecodable(std::span<const std::byte> bytes) {
  constexpr uint32_t kCompactedBit = 29;
  return bytes.size() > kCompactedBit / 8 && bit(static_cast<uint8_t>(bytes[kCompactedBit / 8]), kCompactedBit % 8)
             ? 8
             : 16;
}

Pipe pipe_of(const Step& step, Chip chip) {
  if (step.form() == Form::bare || step.form() == Form::sync) return Pipe::none;
  if (step.form() == Form::send || step.opcode() == Opcode::math) return Pipe::unordered;
  return is_xe_lp(chip) || is_float(step.instruction.result.type) ? Pipe::floating : Pipe::integer;
}

uint8_t awaited_pipes_of(const Step& step, Chip chip) {
  constexpr uint8_t kFloating = 1 << static_cast<int>(Pipe::floating);
  constexpr uint8_t kInteger = 1 << static_cast<int>(Pipe::integer);
  if (step.instruction.annotation.distance == 0) return 0;
  if (is_xe_lp(chip)) return kFloating;
  switch (step.instruction.annotation.pipe) {
    case Annotation::Pipe::all: return kFloating | kInteger;
    case Annotation::Pipe::floating: return kFloating;
    case Annotation::Pipe::integer: return kInteger;
    case Annotation::Pipe::wide: return 0;  // no legal instruction uses the 64-bit pipe
    case Annotation::Pipe::implied: break;
  }
  // The sources decide the implied pipe, although the result decides which pipe the instruction itself runs in.
  const auto sources = std::span(step.sources).first(step.source_count);
  const auto has_floats = [](const Region& source) { return is_float(source.type); };
  return !sources.empty() && std::ranges::all_of(sources, has_floats) ? kFloating : kInteger;
}

void check_channels(const Step& step, const Gpu& gpu) {
  const Control& control = step.control();
  require(control.first_channel % control.size == 0, "the first channel is not a multiple of the execution size");
  require(control.is_unmasked || control.first_channel + control.size <= gpu.width,
          "it is masked by channels that a thread of {} does not have", gpu.width);
}

void check_token(const Step& step) {
  const bool sets = step.instruction.annotation.use == Annotation::Token::set;
  if (step.pipe != Pipe::unordered) return require(!sets, "an in-order instruction cannot take a token");
  require(sets || step.instruction.message.ends_thread, "it finishes out of order, so it needs a token");
}

void prepare(Step& step, const Program& program) {
  const Gpu& gpu = program.gpu;
  require(step.opcode() != Opcode::illegal, "the instruction is illegal");
  step.pipe = pipe_of(step, gpu.chip);
  if (step.pipe != Pipe::none) {
    check_channels(step, gpu);
    add_predicate(step.control(), step.effects.reads);
  }
  check_token(step);
  switch (step.form()) {
    case Form::bare: step.execute = [](Thread&, const Step&) {}; break;
    case Form::sync: prepare_sync(step); break;
    case Form::branch: prepare_branch(step, program.steps); break;
    case Form::send: prepare_send(step, gpu.chip); break;
    case Form::basic:
    case Form::ternary: prepare_alu(step, gpu.chip, program.rules); break;
  }
  step.awaited_pipes = awaited_pipes_of(step, gpu.chip);
}

}  // namespace

Program::Program(std::span<const std::byte> bytes, const Gpu& target, Rules strictness)
    : gpu(target), rules(strictness), code(bytes.begin(), bytes.end()) {
  // Compilers pad their code with zeros.
  size_t end = code.size();
  while (end != 0 && code[end - 1] == std::byte{0}) --end;

  uint32_t address = 0;
  while (address < end) {
    Step& step = steps.emplace_back();
    step.address = address;
    try {
      const Decoded decoded = decode(bytes.subspan(address), gpu.chip);
      step.instruction = decoded.instruction;
      address += decoded.size;
    } catch (const InputError& error) {
      step.problem = error.what();
      address += size_of_undecodable(bytes.subspan(address));
    }
  }
  steps.push_back({.address = address, .problem = "control runs past the end of the code"});

  for (Step& step : steps) {
    try {
      if (step.problem.empty()) prepare(step, *this);
    } catch (const Objection& objection) {
      step.problem = objection.what();
    }
    has_barrier |= step.request.kind == Request::Kind::barrier;
  }
}

Fault Program::fault(const Step& step, std::string_view cause) const {
  try {
    const auto bytes = std::span(code).subspan(std::min<size_t>(step.address, code.size()));
    return {step.address, format(decode(bytes, gpu.chip), step.address, gpu.chip), cause};
  } catch (const InputError&) {
    return {step.address, "no instruction", cause};
  }
}

}  // namespace lanewise::xe::sim
