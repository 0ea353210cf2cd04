// Predicates and condition modifiers. Bit 0 of a mask here is the instruction's first channel.
#pragma once

#include "target/xe/simulator/registers.h"

namespace lanewise::xe::sim {

// These add the flag bytes that the instruction uses to a footprint. They throw an Objection if its channels run past
// the end of a flag register.
void add_predicate(const Control& control, Footprint& reads);
void add_condition(const Control& control, Footprint& writes);

// `flags` holds f0 in its low half and f1 in its high half. In the masks, bits past the instruction's channels mean
// nothing.
uint32_t evaluate_predicate(const Control& control, uint64_t flags);
uint64_t assign_flags(const Control& control, uint64_t flags, uint32_t outcomes, uint32_t enabled);

}  // namespace lanewise::xe::sim
