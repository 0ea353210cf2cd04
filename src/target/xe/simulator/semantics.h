// Each family of instructions has a function that checks a decoded step and fills in the rest of it, or throws an
// Objection.
#pragma once

#include <span>

#include "target/xe/simulator/step.h"

namespace lanewise::xe::sim {

void prepare_alu(Step& step, Chip chip, Rules rules);
void prepare_branch(Step& step, std::span<const Step> steps);
void prepare_send(Step& step, Chip chip);
void prepare_sync(Step& step);

// For a step with `has_more_effects`, these add the effects that depend on what a0 holds now.
void add_indirect_effects(const Thread& thread, const Step& step, Effects& effects);
void add_payload_effects(const Thread& thread, const Step& step, Effects& effects);

}  // namespace lanewise::xe::sim
