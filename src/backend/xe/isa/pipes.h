// Where an instruction runs. One that runs in order is awaited by its distance in its pipe, and any other by a token.
#pragma once

#include "backend/xe/isa/instruction.h"

namespace lanewise::xe {

// Tiger Lake counts everything in the first.
enum class Pipe : uint8_t { floating, integer, wide };
inline constexpr std::array kAllPipes = {Pipe::floating, Pipe::integer, Pipe::wide};
template <class T>
using PerPipe = std::array<T, kAllPipes.size()>;
constexpr size_t index_of(Pipe pipe) { return static_cast<size_t>(pipe); }

inline constexpr uint32_t kTokenCount = 16;
inline constexpr uint8_t kLongestDistance = 7;

// An instruction has finished once it is further back than this.
constexpr uint8_t depth_of(Pipe pipe) { return pipe == Pipe::wide ? 14 : 10; }

inline bool is_send(const Instruction& instruction) { return info(instruction.opcode).form == Form::send; }
inline bool takes_token(const Instruction& instruction) {
  return instruction.opcode == Opcode::math || (is_send(instruction) && !instruction.message.ends_thread);
}

// None for a send, maths, `sync` or `nop`, which no distance counts.
std::optional<Pipe> pipe_of(const Instruction& instruction, Chip chip);

// The pipe that a distance means when it names none, as it cannot beside a token. On DG2 the sources' types decide, so
// there is none for an instruction without any, nor for a send, whose distance then counts in every pipe.
std::optional<Pipe> implied_pipe_of(const Instruction& instruction, Chip chip);

}  // namespace lanewise::xe
