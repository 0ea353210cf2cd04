#pragma once

#include "ir/limits.h"

namespace lanewise {

// Describes what an engine can run. The drivers advertise exactly this, and the front ends keep within it.
struct Capabilities {
  uint32_t min_subgroup_size = kMinSubgroupSize;
  uint32_t max_subgroup_size = kMaxSubgroupSize;
  uint32_t max_subgroups = kMaxInvocations / kMinSubgroupSize;  // in one workgroup
  uint32_t max_private_bytes = kMaxPrivateBytes;
  bool has_doubles = true;
  bool has_shared_int64_atomics = true;
};

}  // namespace lanewise
