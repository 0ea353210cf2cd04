// A decoded instruction, with all that can be worked out about it before it runs.
#pragma once

#include "target/xe/simulator/registers.h"
#include "target/xe/simulator/request.h"
#include "target/xe/simulator/simulator.h"

namespace lanewise::xe::sim {

class Thread;
struct Operation;

// Tiger Lake's one in-order pipe counts as `floating`. `sync` and `nop` use no pipe.
enum class Pipe : uint8_t { floating, integer, unordered, none };
inline constexpr size_t kInOrderPipes = 2;

// Holds the register bytes that an instruction reads and writes.
struct Effects {
  Footprint reads;
  Footprint writes;
};

// Holds a decoded instruction with all that the simulator can work out about it before it runs.
struct Step {
  Instruction instruction;
  uint32_t address = 0;  // in bytes
  std::string problem;   // why it must never run; empty if it may
  void (*execute)(Thread& thread, const Step& step) = nullptr;

  Pipe pipe = Pipe::none;
  uint8_t awaited_pipes = 0;  // a bit for each pipe that its annotation's distance applies to
  Effects effects;
  bool has_more_effects = false;  // it has further effects, which depend on what a0 holds

  // These are for an ALU instruction. An immediate's region lies in `immediates`, where vector immediates are unpacked.
  const Operation* operation = nullptr;
  uint8_t source_count = 0;
  bool moves_bits = false;  // it only copies bits, unchanged
  Region result;
  std::array<Region, 3> sources;
  Region accumulator;  // the accumulator's region, where that is an implicit operand
  std::array<std::byte, 32> immediates{};

  // These are a branch's targets, as indices of steps.
  uint32_t jip = 0;
  uint32_t uip = 0;

  Request request;  // the decoded message of a send whose descriptors are not in a0

  Opcode opcode() const { return instruction.opcode; }
  Form form() const { return info(instruction.opcode).form; }
  const Control& control() const { return instruction.control; }
  uint32_t channels() const { return instruction.control.size; }
  const Operand& source(uint32_t index) const { return instruction.sources[index]; }
};

}  // namespace lanewise::xe::sim
