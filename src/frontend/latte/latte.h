// The Latte front end translates the shaders of the Wii U's GPU to the IR.
#pragma once

#include <string_view>

#include "frontend/latte/options.h"
#include "ir/shader.h"

namespace lanewise::latte {

// Translates one program to the IR. `file` holds the bytes of a .gsh container or of bare machine code, and `name` is
// used in messages.
Shader read(std::string_view file, const std::string& name, const Options& options);

}  // namespace lanewise::latte
