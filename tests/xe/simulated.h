// Runs a few lines of IGA's assembly in the simulator, at SIMD16.
#pragma once

#include <optional>
#include <string>

#include "target/xe/simulator/simulator.h"

namespace lanewise::xe {

// r1 holds the local ids. Surface 0 has 256 bytes, and there are as many of shared memory, and 1024 of scratch.
struct Snippet {
  // In the assembly, `ALL` waits for every in-order instruction, and `BARRIER` signals a barrier and waits for it.
  std::string assembly;
  Chip chip = Chip::tgl;
  uint32_t invocations = 16;
  Partner partner = Partner::agrees;
  Rules rules = Rules::strict;

  // Returns what r10 and r11 hold at the end.
  std::vector<uint32_t> run() const;
  std::optional<Fault> fault() const;
};

}  // namespace lanewise::xe
