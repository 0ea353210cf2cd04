// What each ALU instruction computes, apart from its operands' regions, types and modifiers.
#pragma once

#include "target/xe/simulator/step.h"

namespace lanewise::xe::sim {

// Integers are held as their exact values, as in the hardware's wider arithmetic. Floats are held as doubles, in which
// sums and products of floats round harmlessly.
template <class T>
using Lanes = std::array<T, kMaxChannels>;

// Holds the inputs and outputs of one ALU instruction, for all its channels. Channels that are off are computed too, so
// an operation must accept any values.
template <class T>
struct Work {
  const Step* step;
  uint32_t predicate;  // a bit for each channel
  std::array<Lanes<T>, 3> sources;
  Lanes<T> accumulator;  // an input or an output, if the operation's traits say so
  Lanes<T> result;
};

// Says how the simulator computes one ALU opcode, on integers and on floats.
struct Operation {
  enum Trait : uint8_t {
    is_logical = 1,  // negation inverts a source
    reads_accumulator = 2,
    sets_accumulator = 4,  // it gives the accumulator a value other than its result, if the instruction writes it
    has_no_modifiers = 8,
    has_only_dwords = 16,
  };

  void (*on_integers)(Work<int64_t>& work) = nullptr;
  void (*on_floats)(Work<double>& work) = nullptr;
  uint8_t traits = 0;

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

// Throws an Objection if the simulator does not model the instruction. The operation for `cmp` does nothing.
const Operation& operation_of(const Instruction& instruction);

template <class T>
bool holds(Condition condition, T a, T b) {
  switch (condition) {
    case Condition::eq: return a == b;
    case Condition::ne: return a != b;
    case Condition::gt: return a > b;
    case Condition::ge: return a >= b;
    case Condition::lt: return a < b;
    case Condition::le: return a <= b;
    default: return !(a < b) && !(a >= b);
  }
}

}  // namespace lanewise::xe::sim
