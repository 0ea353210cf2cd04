#include "target/xe/isa/pipes.h"

#include <algorithm>

namespace lanewise::xe {

namespace {

Pipe pipe_for(DataType type) {
  if (size_of(type) == 8) return Pipe::wide;
  return is_float(type) ? Pipe::floating : Pipe::integer;
}

// A 64-bit source outweighs an integer, and an integer a float.
std::optional<Pipe> pipe_of_sources(const Instruction& instruction) {
  std::optional<Pipe> pipe;
  for (const Operand& source : instruction.sources)
    if (source.file != File::null) pipe = std::max(pipe.value_or(Pipe::floating), pipe_for(source.type));
  return pipe;
}

}  // namespace

std::optional<Pipe> pipe_of(const Instruction& instruction, Chip chip) {
  const Form form = info(instruction.opcode).form;
  if (form == Form::bare || form == Form::sync || form == Form::send || instruction.opcode == Opcode::math) return {};
  if (is_xe_lp(chip)) return Pipe::floating;
  if (form == Form::branch) return Pipe::integer;
  return pipe_of_sources(instruction) == Pipe::wide ? Pipe::wide : pipe_for(instruction.result.type);
}

std::optional<Pipe> implied_pipe_of(const Instruction& instruction, Chip chip) {
  if (is_xe_lp(chip)) return Pipe::floating;
  const Form form = info(instruction.opcode).form;
  return form == Form::basic || form == Form::ternary ? pipe_of_sources(instruction) : std::nullopt;
}

}  // namespace lanewise::xe
