// HLSL is compiled as the Slang language, which is nearly a superset of it. These functions cover the differences that
// show in the source text.
#pragma once

#include <map>
#include <string>

#include "support/tokens.h"

namespace lanewise::slang {

// Returns the macros to predefine for HLSL, most of which map HLSL's type names to Slang's.
std::map<std::string, std::string> hlsl_macros();
// Returns Slang source for the conversions and intrinsics that HLSL has and Slang lacks. An intrinsic is included only
// if the shader calls it and does not define it, so shaders may use those names for other things.
std::string hlsl_declarations(std::span<const Token> tokens);

// Slang's preprocessor drops `#pragma pack_matrix`. This blanks the word `#pragma` in such lines, so that the rest
// survives preprocessing as plain tokens, unless an #if leaves it out.
std::string with_visible_pragmas(std::string_view text);
// Says whether `#pragma pack_matrix` makes matrices row-major, given the preprocessed result of with_visible_pragmas.
// It fails if the default differs between matrices, because Slang has one setting for a whole file.
bool has_row_major_matrices(std::span<const Token> tokens, const std::string& name);
// Fails if anything but 0 is cast to a struct or an array. In HLSL, `(S)1` sets every member, but Slang would set only
// the first.
void refuse_casts_that_fill(std::span<const Token> tokens, const std::string& name);

}  // namespace lanewise::slang
