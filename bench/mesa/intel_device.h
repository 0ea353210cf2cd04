// Stands in for Linux's i915 driver, because Mesa's Intel driver makes no Vulkan device until it has found a GPU. The
// stand-in answers just enough for shaders to be compiled. It opens no real device, and nothing can run on it.
#pragma once

#include <cstdint>

namespace lanewise::bench {

// From now on, libdrm's list of devices holds one Intel GPU with this PCI id. Until then the list is empty.
void pretend_to_have_intel_gpu(uint16_t device_id);

}  // namespace lanewise::bench
