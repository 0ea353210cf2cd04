// Declares the steps that follow legalize_regions (see regioning.h), in the order that they run. Each is in a file of
// the same name.
#pragma once

#include "passes/pipeline.h"
#include "target/xe/compiler/selected.h"
#include "target/xe/isa/binary.h"

namespace lanewise::xe {

void bundle(Selected& selected);

// Says where the scalars and the vectors lie in the register file, in bytes. The scalars start at 0.
struct Frame {
  uint32_t vectors = 0;
  uint32_t second_halves = 0;  // where the upper 16 lanes of 32-lane vectors start
  // A kernel that spills reserves registers for each lane's offset within a slot, and for a spill message's addresses.
  std::optional<uint32_t> lane_offsets;
  uint32_t spill_addresses = 0;
  uint32_t first_slot = 0;  // where the spill slots start in the thread's scratch space
};
// Returns nothing if the scalars need more than `most_scalars` dwords. On entry, `binary.scratch_bytes` covers the
// thread's private memory, and this adds the spill slots to it.
std::optional<Frame> assign_registers(Selected& selected, Binary& binary, uint32_t most_scalars,
                                      const PassOptions& options);

// Describes the branch that ends a block. Without a condition, every active lane takes it.
struct Jump {
  BlockIndex target = 0;
  std::optional<Flag> condition;
};
struct LoweredBlock {
  std::vector<Instruction> instructions;
  std::optional<Jump> jump;
};
std::vector<LoweredBlock> lower(const Selected& selected, const Frame& frame, Binary& binary);

std::vector<LoweredBlock> thread_jumps(std::vector<LoweredBlock> blocks);

Code lay_out(std::vector<LoweredBlock> blocks, const Gpu& gpu);

}  // namespace lanewise::xe
