#pragma once

#include "ir/module.h"
#include "target/cpu/isa.h"

namespace lanewise::cpu {

// Merges several small workgroups that are neighbours in x into one, if their invocations never communicate. The merged
// workgroup has the id of the first. Returns how many were merged, or 1 if none were.
uint32_t pack_workgroups(Module& module, Isa isa);

}  // namespace lanewise::cpu
