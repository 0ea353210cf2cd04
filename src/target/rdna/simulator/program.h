#pragma once

#include <vector>

#include "target/rdna/simulator/descriptor.h"
#include "target/rdna/simulator/step.h"

namespace lanewise::rdna::sim {

// A decoded kernel. Nothing changes it while it runs.
struct Program {
  Program(std::span<const uint32_t> code, const Gpu& target, Simulator::DescriptorBytes bytes, uint32_t entry_address);

  // Returns null unless an instruction starts at that address.
  const Step* step_at(uint64_t address) const {
    return address % 4 == 0 && address / 4 < starts_.size() ? starts_[address / 4] : nullptr;
  }
  uint64_t device_address() const { return reinterpret_cast<uintptr_t>(words_.data()); }
  std::byte* bytes() { return reinterpret_cast<std::byte*>(words_.data()); }
  Fault fault(const Step& step, std::string_view cause) const;

  Gpu gpu;
  Descriptor descriptor;
  uint32_t entry;
  bool has_barrier = false;

 private:
  std::vector<uint32_t> words_;
  std::vector<Step> steps_;
  std::vector<const Step*> starts_;  // the step that starts at each word, or null
};

}  // namespace lanewise::rdna::sim
