// Predicates and condition modifiers. Bit 0 of a mask here is the instruction's first channel.
#pragma once

#include "engine/xe/registers.h"

namespace lanewise::xe::sim {

// These object if the channels run past the end of a flag register.
void add_predicate(const Control& control, Footprint& reads);
void add_condition(const Control& control, Footprint& writes);

// `flags` is f0 and then f1. Bits past the instruction's channels mean nothing.
uint32_t evaluate_predicate(const Control& control, uint64_t flags);
uint64_t assign_flags(const Control& control, uint64_t flags, uint32_t outcomes, uint32_t enabled);

}  // namespace lanewise::xe::sim
