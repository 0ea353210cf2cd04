// The host's side of the log that passes/lower_prints.cpp describes.
#pragma once

#include "ir/arguments.h"
#include "ir/module.h"

namespace lanewise {

// For each workgroup.
inline constexpr uint32_t kMessageLogBytes = 64 << 20;

void clear_message_log(std::byte* log);
void print_message_log(const std::byte* log, const Interface& interface, const Arguments& arguments);

}  // namespace lanewise
