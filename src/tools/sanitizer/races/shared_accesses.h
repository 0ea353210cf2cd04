#pragma once

#include "tools/sanitizer/races/memory_model.h"

namespace lanewise::sanitizer {

// Finds the accesses to shared memory that need to be checked at run time.
//
// Barriers cut a shader into intervals, and only accesses in the same interval can race. In most shaders an interval
// either only reads a variable, or only updates it atomically, or has each invocation write its own element.
class SharedAccesses {
 public:
  SharedAccesses(const Module& module, const MemoryModel& model, uint32_t subgroup_size);

  bool needs_trace(const Instruction& access) const { return needs_trace_[access.position]; }
  // Says whether those accesses, and all that orders them, are the same in every workgroup of a dispatch.
  bool are_alike_in_all_workgroups() const { return are_alike_; }

 private:
  std::vector<bool> needs_trace_;
  bool are_alike_ = false;
};

}  // namespace lanewise::sanitizer
