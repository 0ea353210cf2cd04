#pragma once

#include <map>
#include <set>

#include "tools/sanitizer/dispatch_memory.h"
#include "tools/sanitizer/probes.h"

namespace lanewise::sanitizer {

// Says whether the instruction is an access that PointerChecks must guard.
bool needs_pointer_check(const Module& module, const Instruction& instruction);
// Says whether it is such an access, and may be to a buffer.
bool may_point_into_buffer(const Module& module, const Instruction& instruction);
DispatchMemory::Pointers pointers_in(const Module& module);

// Guards the accesses through device addresses, and through pointers that could not be traced to one object. The code
// finds out at run time what such a pointer is in. If it is in nothing, the access is reported and skipped.
class PointerChecks {
 public:
  // This must be made before anything else reserves thread memory, because its part lasts for the whole dispatch.
  explicit PointerChecks(Probes& probes);

  void check_and_emit(const Instruction& access);

 private:
  using Results = std::vector<Value>;
  using Arm = std::function<Results()>;

  Results either(const Instruction& access, Expr condition, const Arm& yes, const Arm& no) const;
  Results emit(const Instruction& access, Value base, Value offset, const Attributes& attributes) const;
  Expr fits(const Instruction& access, Expr address, Value start, uint32_t size) const;
  Results in_shared_variables(const Instruction& access, Expr address, std::span<const uint32_t> variables);
  Results in_own_memory(const Instruction& access, Expr address);
  Results in_buffer(const Instruction& access, Expr address);
  Expr find_buffer(const Instruction& access, Expr address);

  Probes& p_;
  std::set<uint32_t> escaping_;
  std::map<Position, uint32_t> caches_;  // These are the offsets of the accesses' RangeCaches in the thread's memory.
};

}  // namespace lanewise::sanitizer
