// The passes over machine SSA that the GPU back ends share. Each is in a file of the same name, which opens with the
// pass's contract.
#pragma once

#include <bitset>

#include "target/machine/liveness.h"

namespace lanewise::machine {

void remove_dead_code(Program& program);

void isolate_tuples(Program& program);

// Moves loads earlier so that their waits overlap, but never raises the register pressure above `budget` to do so.
void schedule(Program& program, const Pressure& budget);

// Adds copies so that temporaries that phis tie together are never live at once, and returns the sets of those
// temporaries.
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
  // A tuple's first register is aligned to the tuple's size rounded up to a power of two, but never to more than this.
  uint32_t most_alignment = 1;
  // If set, registers are taken in turn rather than lowest first, which gives a register's last reader time to finish
  // before it is overwritten. Set it only where using fewer registers would gain nothing.
  bool rotates = false;

  void add(uint32_t first, uint32_t end) {
    for (uint32_t reg = first; reg < end; ++reg) usable.set(reg);
  }
};
void allocate(Program& program, const Liveness& liveness, Bank bank, const RegisterFile& file);
void allocate(Program& program, const Liveness& liveness, const PerBank<RegisterFile>& files);
// Returns one more than the number of the bank's highest allocated register. Registers from `end` on are ignored.
uint32_t count_used(Program& program, Bank bank, uint32_t end = kMostRegisters);

// Returns a description of the first fault, or nothing if the allocation is right.
std::optional<std::string> check_allocation(const Program& program, const PerBank<RegisterFile>& files);

}  // namespace lanewise::machine
