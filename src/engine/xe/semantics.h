// Each family of instructions checks a step and completes it, or objects.
#pragma once

#include <span>

#include "engine/xe/step.h"

namespace lanewise::xe::sim {

void prepare_alu(Step& step, Chip chip, Rules rules);
void prepare_branch(Step& step, std::span<const Step> steps);
void prepare_send(Step& step, Chip chip);
void prepare_sync(Step& step);

// For steps that have more effects, from what a0 holds now.
void add_indirect_effects(const Thread& thread, const Step& step, Effects& effects);
void add_payload_effects(const Thread& thread, const Step& step, Effects& effects);

}  // namespace lanewise::xe::sim
