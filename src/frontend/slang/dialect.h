// What HLSL has and the Slang language lacks.
#pragma once

#include <map>
#include <string>

#include "support/tokens.h"

namespace lanewise::slang {

std::map<std::string, std::string> hlsl_macros();
// Only those that a source with these tokens needs, so that it may use the other names for something else.
std::string hlsl_declarations(std::span<const Token> tokens);

}  // namespace lanewise::slang
