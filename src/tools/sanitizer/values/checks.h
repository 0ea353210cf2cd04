// Lists the checks on values and on the way in which memory is named. Each is in a file of its own in this folder.
#pragma once

#include "ir/hint.h"
#include "tools/sanitizer/check.h"

namespace lanewise::sanitizer {

std::unique_ptr<Check> make_alignment_check(Probes& probes);
std::unique_ptr<Check> make_async_copy_check(Probes& probes);
std::unique_ptr<Check> make_descriptor_check(Probes& probes);
std::unique_ptr<Check> make_permission_check(Probes& probes);
std::unique_ptr<Check> make_subgroup_uniformity_check(Probes& probes);
std::unique_ptr<Check> make_subscript_check(Probes& probes);
std::unique_ptr<Check> make_undefined_check(Probes& probes);
std::unique_ptr<Check> make_workgroup_uniformity_check(Probes& probes);

// These give the fields of InstrumentOptions that have their names, for the dispatch that this thread is running.
std::vector<Permission> permissions_of(const Interface& interface);
std::vector<bool> may_lack_descriptors(const Interface& interface, const Dispatch& dispatch);

inline bool is_hint(const Instruction& it, Hint hint) {
  return it.op == Op::hint && it.attributes.index == static_cast<uint32_t>(hint);
}

// Tests whether the invocations that reach this instruction end there.
inline bool ends_invocation(const Function& function, const Instruction& it) {
  return it.op == Op::unreachable || it.breaks_to(function.root());
}

}  // namespace lanewise::sanitizer
