// Lets the host stop a dispatch that is stuck in a loop, which Dispatch::cancelled alone cannot do.
#pragma once

#include <atomic>

#include "ir/module.h"

namespace lanewise::python {

// The host sets this to stop a dispatch. Shaders read it as one 32-bit word.
struct alignas(uint32_t) StopFlag {
  std::atomic<bool> is_set = false;
  std::array<uint8_t, 3> padding{};
};
static_assert(sizeof(StopFlag) == sizeof(uint32_t));

// Adds a last resource, to which the host must bind a StopFlag, and makes the entry point return from any long loop
// once that flag is set. Calls must have been inlined.
void add_stop_checks(Module& module);

}  // namespace lanewise::python
