#pragma once

#include "target/xe/simulator/step.h"

namespace lanewise::xe::sim {

// Throws an Objection if the chip does not allow an ALU instruction's regions, types or modifiers. The step's regions
// must already be filled in.
void check_legality(const Step& step, Chip chip, Rules rules);

}  // namespace lanewise::xe::sim
