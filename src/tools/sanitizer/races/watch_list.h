#pragma once

#include "tools/sanitizer/describe.h"
#include "tools/sanitizer/dispatch_memory.h"
#include "tools/sanitizer/races/scope.h"

namespace lanewise::sanitizer {

// Says for each of the plan's accesses to a buffer or an image whether it could race in this dispatch. It cannot if
// nothing writes its memory, through any binding, nor if only atomics touch that memory, nor if OwnCells has a proof.
std::vector<bool> choose_watched_accesses(const Describer& describer, const DispatchMemory& memory, RaceScope& scope);

}  // namespace lanewise::sanitizer
