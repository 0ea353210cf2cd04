#pragma once

#include "backend/rdna/passes.h"
#include "passes/pipeline.h"

namespace lanewise::rdna {

// Schedules, spills and allocates. `binary` has the private variables' bytes of scratch, and gets the rest of what the
// kernel needs.
Frame assign_registers(Selected& selected, Binary& binary, const PassOptions& options);

}  // namespace lanewise::rdna
