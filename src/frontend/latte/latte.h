// The Latte front end translates the shaders of the Wii U's GPU to the IR.
#pragma once

#include <string_view>

#include "frontend/latte/options.h"
#include "ir/shader.h"

namespace lanewise::latte {

// `file` is a container or a bare program, and `name` is for messages.
Shader read(std::string_view file, const std::string& name, const Options& options);

}  // namespace lanewise::latte
