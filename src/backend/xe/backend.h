#pragma once

#include "backend/xe/isa/binary.h"
#include "backend/xe/isa/instruction.h"
#include "passes/pipeline.h"

namespace lanewise::xe {

// By chip. Tiger Lake's dispatch command counts a workgroup's threads in six bits, and a DG2 subslice has 128 threads.
inline constexpr std::array<uint32_t, kChipNames.size()> kMaxThreadsInWorkgroup = {64, 128};

// After these, the machine IR can be dumped.
inline constexpr std::array<std::string_view, 4> kStepNames = {"select", "legalize_regions", "spill", "allocate"};
// Skipping this leaves instructions that the chip cannot run. It shows that the simulator would catch one.
inline constexpr std::string_view kSplitStepName = "split_execution_types";

struct Compiled {
  Binary binary;
  Code code;
  // Places in the constants where a loader must add their address to 64 bits. No output format carries these.
  std::vector<uint32_t> relocations;
  bool has_message_log = false;  // as one more resource; see passes/lower_prints.cpp

  uint32_t instruction_count() const;
};

// The target's subgroup size is the thread's width. Fails if that or the module is beyond the chip. The module's
// interface gains any findings.
Compiled compile(Module& module, const Target& target, Chip chip, const PassOptions& options = {});

}  // namespace lanewise::xe
