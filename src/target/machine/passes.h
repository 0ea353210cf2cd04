// The passes over machine SSA that the GPU back ends share. Each is in a file of the same name, which opens with the
// pass's contract.
#pragma once

#include <bitset>

#include "target/machine/liveness.h"

namespace lanewise::machine {

void remove_dead_code(Program& program);

void isolate_tuples(Program& program);

// Moving loads up never raises the register pressure above `budget`.
void schedule(Program& program, const Pressure& budget);

// Returns the sets of temporaries that phis tie together.
Partition make_conventional(Program& program, Bank bank);

// Counts what spilling one bank has cost.
struct Spills {
  uint32_t slots = 0;
  uint32_t stores = 0;  // the number of registers that the added spill instructions store
};
Spills spill(Program& program, Bank bank, uint32_t limit);

// Tells the allocator which registers of one bank it may use, and how to choose among them.
struct RegisterFile {
  std::bitset<kMostRegisters> usable;
  // A tuple starts at a multiple of its size rounded up to a power of two, or of this if it is less.
  uint32_t most_alignment = 1;
  // If set, registers are taken in turn rather than lowest first, which gives a register's last reader time to finish
  // before it is overwritten. That suits a file that costs the same however little of it is used.
  bool rotates = false;

  void add(uint32_t first, uint32_t end) {
    for (uint32_t reg = first; reg < end; ++reg) usable.set(reg);
  }
};
void allocate(Program& program, const Liveness& liveness, Bank bank, const RegisterFile& file);
void allocate(Program& program, const Liveness& liveness, const PerBank<RegisterFile>& files);
// Returns the number after that of the bank's highest allocated register, ignoring those from `end` on.
uint32_t count_used(Program& program, Bank bank, uint32_t end = kMostRegisters);

// Returns a description of the first fault, or nothing if the allocation is right.
std::optional<std::string> check_allocation(const Program& program, const PerBank<RegisterFile>& files);

}  // namespace lanewise::machine
