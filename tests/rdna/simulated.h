// Assembles small programs with LLVM, and runs them in the simulator.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "target/rdna/isa/kernel_descriptor.h"
#include "target/rdna/simulator/simulator.h"

namespace lanewise::rdna {

// A program starts with a pointer to `memory` in s[0:1], the workgroup's id in s4, its info in s5, the local id in v0
// and four times that in v1. On GFX10, flat_scratch_init is in s[2:3] and the wave's offset in s6.
struct Snippet {
  static constexpr size_t kMemoryWords = 1024;

  Snippet(std::string text, const Gpu& target);

  // In the source, a semicolon also ends a line. If a line starts with `!`, its address is put in `marked_address`.
  Simulator assemble();
  uint64_t run() { return run(assemble(), 0); }
  uint64_t run(const Simulator& simulator, uint32_t workgroup);
  std::optional<Fault> fault();

  std::string source;
  Gpu gpu;
  KernelDescriptor descriptor;
  uint32_t items;
  std::vector<uint32_t> memory = std::vector<uint32_t>(kMemoryWords);
  uint32_t marked_address = 0;
};

}  // namespace lanewise::rdna
