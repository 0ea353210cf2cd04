// Each has a file of its name, which opens with its contract.
#pragma once

#include <bitset>

#include "backend/machine/liveness.h"
#include "support/partition.h"

namespace lanewise::machine {

void remove_dead_code(Program& program);

void isolate_tuples(Program& program);

// Pressure rises no further than `budget`.
void schedule(Program& program, const Pressure& budget);

// Returns the sets of temporaries that phis tie together.
Partition make_conventional(Program& program, Bank bank);

struct Spills {
  uint32_t slots = 0;
  uint32_t stores = 0;  // in registers
};
Spills spill(Program& program, Bank bank, uint32_t limit);

struct RegisterFile {
  std::bitset<kMostRegisters> usable;
  uint32_t most_alignment = 1;  // up to this, a tuple starts at a multiple of its size
  // Registers are taken in turn, not the lowest first. That suits a file that costs the same however little is used, as
  // the last reader of a register has then had time to finish.
  bool rotates = false;
};
void allocate(Program& program, const Liveness& liveness, Bank bank, const RegisterFile& file);
void allocate(Program& program, const Liveness& liveness, const PerBank<RegisterFile>& files);

// Returns the first fault.
std::optional<std::string> check_allocation(const Program& program, const PerBank<RegisterFile>& files);

}  // namespace lanewise::machine
