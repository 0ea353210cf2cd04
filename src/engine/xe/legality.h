#pragma once

#include "engine/xe/step.h"

namespace lanewise::xe::sim {

// Objects to an ALU instruction whose regions, types or modifiers the chip does not allow. Its operands are placed.
void check_legality(const Step& step, Chip chip, Rules rules);

}  // namespace lanewise::xe::sim
