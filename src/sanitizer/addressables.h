// The buffers that a shader may reach by address, with no descriptor. The Vulkan driver lists them here.
#pragma once

#include "sanitizer/plan.h"

namespace lanewise::sanitizer {

void add_addressable(const void* owner, std::span<const std::byte> bytes);
void remove_addressable(const void* owner);
std::vector<RangeCache> addressable_ranges();

}  // namespace lanewise::sanitizer
