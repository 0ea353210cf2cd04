#pragma once

#include "cli/commands.h"

namespace lanewise::cli {

// Each member is named as in the shader, or by its offset, and all must be given.
std::vector<std::byte> make_push_constants(std::span<const Shader> stages, std::span<const std::string> assignments);

}  // namespace lanewise::cli
