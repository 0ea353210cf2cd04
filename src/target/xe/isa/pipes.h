// Says which execution pipe an instruction runs in, which decides how a later instruction waits for it. The wait for an
// in-order instruction gives a distance: how many instructions back it is in its pipe. A send or `math` finishes out of
// order, so it takes a numbered token, which the wait names.
#pragma once

#include "target/xe/isa/instruction.h"

namespace lanewise::xe {

// On Tiger Lake, every in-order instruction counts as being in the `floating` pipe.
enum class Pipe : uint8_t { floating, integer, wide };
inline constexpr std::array kAllPipes = {Pipe::floating, Pipe::integer, Pipe::wide};
template <class T>
using PerPipe = std::array<T, kAllPipes.size()>;
constexpr size_t index_of(Pipe pipe) { return static_cast<size_t>(pipe); }

inline constexpr uint32_t kTokenCount = 16;
inline constexpr uint8_t kLongestDistance = 7;

// An instruction has certainly finished once it is further back in its pipe than this.
constexpr uint8_t depth_of(Pipe pipe) { return pipe == Pipe::wide ? 14 : 10; }

inline bool is_send(const Instruction& instruction) { return info(instruction.opcode).form == Form::send; }
inline bool takes_token(const Instruction& instruction) {
  return instruction.opcode == Opcode::math || (is_send(instruction) && !instruction.message.ends_thread);
}

// Returns nothing for a send, `math`, `sync` or `nop`, which distances do not count.
std::optional<Pipe> pipe_of(const Instruction& instruction, Chip chip);

// Returns the pipe in which the instruction's wait distance is counted when its annotation names no pipe. An annotation
// that also has a token never names one. On DG2 the sources' types decide, so this returns nothing for an instruction
// without sources, and for a send, whose distance then counts in every pipe.
std::optional<Pipe> implied_pipe_of(const Instruction& instruction, Chip chip);

}  // namespace lanewise::xe
