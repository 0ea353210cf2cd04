#include "passes/passes.h"
#include "support/error.h"

namespace lanewise {

void refine_division(Module&, const Target&) { internal_error("refine_division is not written yet"); }

}  // namespace lanewise
