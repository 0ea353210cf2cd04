#include "passes/passes.h"
#include "support/error.h"

namespace lanewise {

void lower_generic_accesses(Module&, const Target&) { internal_error("lower_generic_accesses is not written yet"); }

}  // namespace lanewise
