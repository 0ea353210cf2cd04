// Runs recorded commands on a queue.
#pragma once

#include "driver/vulkan/device/device.h"

namespace lanewise::vulkan {

void execute(std::span<const Command> commands, Queue& queue);

// The caller of these two must hold the device's mutex. copy_results() does not wait for results that are missing.
bool are_available(QueryResults queries);
void copy_results(const CopyQueriesCommand& copy);

}  // namespace lanewise::vulkan
