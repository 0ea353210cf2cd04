// Builds the block of push constants from the command line's --push options.
#pragma once

#include "cli/commands.h"

namespace lanewise::cli {

// Returns the member's name, or its offset if the shader gives it no name.
std::string name_of(const PushConstant& constant);

// Each assignment names a member as the shader does, or by its offset. If the shader reads push constants at all, every
// member must be given.
std::vector<std::byte> make_push_constants(std::span<const Shader> stages, std::span<const std::string> assignments);

}  // namespace lanewise::cli
