#include "passes/passes.h"
#include "support/error.h"

namespace lanewise {

void split_wide_integers(Module&, const Target&) { internal_error("split_wide_integers is not written yet"); }

}  // namespace lanewise
