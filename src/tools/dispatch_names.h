// Names a dispatch in findings and in the journal, so that all the tools name it alike. `number` counts the dispatches
// of the process from 1.
#pragma once

#include "tools/journal.h"
#include "tools/shader_info.h"

namespace lanewise::sanitizer {

// Returns the words for Diagnostic::command.
std::string name_of_command(const ShaderInfo& shader, uint64_t number, const std::array<uint32_t, 3>& workgroup_count);

// Returns the outcome with its file filled in, and with the name of the dispatch or the draw before its text.
DispatchOutcome with_name(DispatchOutcome outcome, const Module& module, uint64_t number, bool is_drawn = false);

}  // namespace lanewise::sanitizer
