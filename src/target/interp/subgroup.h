#pragma once

#include <bitset>

#include "abi/arguments.h"
#include "ir/module.h"
#include "support/pages.h"

namespace lanewise::interp {

// Holds what all the subgroups of one interpreted workgroup share.
struct Workgroup {
  const Module& module;
  const VariableLayout& layout;
  const Arguments& arguments;
  const std::byte* constants;
  std::byte* shared;
  std::array<uint32_t, 3> id;
  uint32_t subgroup_size;
};

// Says why a subgroup has stopped running.
enum class Stop : uint8_t { finished, paused, at_barrier };

// Interprets one subgroup, whose lanes run in lock step. Lanes that take the same path run each instruction together,
// and they meet again at the end of each construct.
class Subgroup {
 public:
  Subgroup(const Workgroup& workgroup, uint32_t id) : workgroup_(workgroup), id_(id) {}

  // Runs until the subgroup finishes, reaches a workgroup barrier, or pauses to let other subgroups run.
  Stop run();

 private:
  using Lanes = std::vector<uint32_t>;  // ascending
  using Mask = std::bitset<kMaxSubgroupSize>;

  // A frame is a construct that lanes have entered and not yet left.
  struct Frame {
    const Instruction* construct;
    Mask waiting;  // the lanes that wait for its else arm
    Mask arrived;  // the lanes that have reached its end
  };

  // An activation is a call in progress. Nothing is recursive, so each function needs just one.
  struct Activation {
    const Function* function = nullptr;
    std::vector<Bits> registers;  // indexed by value, then by lane
    std::vector<Frame> frames;
    Position next = 0;
  };

  // These are defined in control_flow.cpp.
  void start();
  void call(uint32_t function, std::span<const Value> arguments);
  void enter(const Instruction& construct);
  void leave_to(const Instruction& jump);
  void find_lanes_to_run();
  void pass(ValueRange to, std::span<const Value> from);
  Mask active_mask() const;
  void activate(const Mask& mask);

  // These are defined in operations.cpp.
  void execute(const Instruction& instruction);
  void trace(const Instruction& instruction, uint32_t lane);
  Bits in_lane(const Instruction& instruction, uint32_t lane);
  Bits query(const Instruction& instruction, uint32_t lane);
  Bits across_lanes(const Instruction& instruction, uint32_t lane);
  void access(const Instruction& instruction, uint32_t lane);
  Bits address_of(uint32_t variable, uint32_t lane);
  size_t private_pitch() const {
    return align_up<size_t>(workgroup_.layout.size(Space::private_), workgroup_.layout.alignment());
  }
  Space space_at(Bits address) const;

  const Function& function() const { return *calls_.back()->function; }
  Bits& at(Activation& activation, Value value, uint32_t lane) const {
    return activation.registers[(size_t{index_of(value)} * workgroup_.subgroup_size) + lane];
  }
  Bits& at(Value value, uint32_t lane) { return at(*calls_.back(), value, lane); }

  const Workgroup& workgroup_;
  uint32_t id_;
  Lanes active_;
  std::vector<Activation> activations_;
  std::vector<Activation*> calls_;
  Pages private_memory_;
  bool has_polled_ = false;
};

}  // namespace lanewise::interp
