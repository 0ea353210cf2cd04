#pragma once

#include "backend/rdna/isa/binary.h"
#include "backend/rdna/isa/instruction.h"
#include "passes/pipeline.h"

namespace lanewise::rdna {

struct Compiled {
  Binary binary;
  Code code;
  std::vector<std::byte> constants;
  bool has_message_log = false;  // as one more resource; see passes/lower_prints.cpp

  uint32_t instruction_count() const;
};

// The target's subgroup size is the wave's. Fails if that or the module is beyond the chip. The module's interface
// gains any findings.
Compiled compile(Module& module, const Target& target, Chip chip, const PassOptions& options = {});

}  // namespace lanewise::rdna
