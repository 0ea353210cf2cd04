// Formats instructions as text, in AMD's syntax.
#pragma once

#include "frontend/latte/program.h"

namespace lanewise::latte {

// Formats one slot, or a reduction's four slots as one instruction. With `windows`, a constant is named by its block.
std::string format_operation(std::span<const Alu> slots, uint32_t group, std::span<const Window> windows = {});
std::string format_fetch(const Fetch& fetch);
std::string format_transfer(const ControlFlow& it);
std::string format_condition(const ControlFlow& it);
std::string format_control_flow(const ControlFlow& it);

}  // namespace lanewise::latte
