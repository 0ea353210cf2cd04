// A rough tokeniser for C-like languages, and limits on source text that are checked before a compiler sees it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lanewise {

struct Token {
  std::string_view text;
  uint32_t line = 0;

  bool operator==(std::string_view other) const { return text == other; }
};

// Splits a text into tokens, which point into it. Comments and preprocessor directives are skipped.
std::vector<Token> tokenize(std::string_view text);
// Says whether the tokens contain this sequence anywhere.
bool mentions(std::span<const Token> tokens, std::initializer_list<std::string_view> sequence);

// Compilers recurse over expressions and statements, and some take quadratic time, so their sizes are limited.
// docs/shaders.md lists the limits for users.
struct SyntaxLimits {
  uint32_t operators = 1 << 16;     // This many operators may be in one expression.
  uint32_t brackets = 1 << 10;      // Brackets may nest this deep.
  uint32_t statements = 1 << 12;    // Statements may nest this deep without braces, as in `else if` chains.
  uint32_t arguments = UINT32_MAX;  // This many arguments may be in one pair of parentheses.
};

// Fails if the tokens of a preprocessed source exceed a limit. `written` is the source before preprocessing. The
// message names a line of it, unless only macros or headers cause the excess.
void check_syntax_limits(std::span<const Token> tokens, std::string_view written, const std::string& name,
                         const SyntaxLimits& limits = {});

}  // namespace lanewise
