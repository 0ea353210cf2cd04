#pragma once

#include "backend/cpu/isa.h"
#include "ir/module.h"

namespace lanewise::cpu {

// Makes one workgroup of several small ones that are neighbours in x, if their invocations never meet. Its id is the
// first one's. Returns how many.
uint32_t pack_workgroups(Module& module, Isa isa);

}  // namespace lanewise::cpu
