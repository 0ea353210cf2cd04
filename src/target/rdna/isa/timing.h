// A rough model of how long instructions take. It has not been checked against hardware.
#pragma once

#include "target/rdna/isa/opcode.h"

namespace lanewise::rdna {

// Both times are in cycles.
struct Timing {
  uint32_t issue;    // until the wave can start its next instruction
  uint32_t latency;  // until the result can be read
};

Timing timing_of(Opcode opcode, const Gpu& gpu);

}  // namespace lanewise::rdna
