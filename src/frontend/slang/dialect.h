// What HLSL has and the Slang language lacks.
#pragma once

#include <map>
#include <string>

#include "support/tokens.h"

namespace lanewise::slang {

std::map<std::string, std::string> hlsl_macros();
// Only those that a source with these tokens needs, so that it may use the other names for something else.
std::string hlsl_declarations(std::span<const Token> tokens);

// Slang ignores `#pragma pack_matrix`. Without its first word, it comes through the preprocessor where it is active.
std::string with_visible_pragmas(std::string_view text);
// From the tokens of such a text. It fails unless all its matrices have one default.
bool has_row_major_matrices(std::span<const Token> tokens, const std::string& name);
// Slang would fill only the first member of `(S)1` or `(S)x`, where HLSL fills them all.
void refuse_casts_that_fill(std::span<const Token> tokens, const std::string& name);

}  // namespace lanewise::slang
