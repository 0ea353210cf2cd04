// Checks that a draw stays within its index buffer and its vertex buffers, which no shader reads itself.
#pragma once

#include "graphics/commands.h"
#include "tools/hazards/access.h"

namespace lanewise::hazards {

// Returns a finding for the draw's first fetch that is out of bounds, if it has one.
std::optional<sanitizer::Finding> find_overrun(const DrawCommand& draw, const CommandName& name,
                                               const Robustness& robustness);

}  // namespace lanewise::hazards
