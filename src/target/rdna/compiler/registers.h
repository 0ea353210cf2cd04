#pragma once

#include "passes/pipeline.h"
#include "target/rdna/compiler/passes.h"

namespace lanewise::rdna {

// Schedules, spills and allocates. On entry, `binary.scratch_bytes` covers the private variables. This adds the spill
// slots to it, and fills in the counts of registers and spills.
Frame assign_registers(Selected& selected, Binary& binary, const PassOptions& options);

}  // namespace lanewise::rdna
