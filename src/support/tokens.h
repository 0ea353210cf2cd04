// The tokens of a language like C, as far as they can be told without its grammar.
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

// It skips comments and directives. The tokens point into the text.
std::vector<Token> tokenize(std::string_view text);
// Whether these come one after another anywhere.
bool mentions(std::span<const Token> tokens, std::initializer_list<std::string_view> sequence);

// Compilers recurse over an expression, and some take quadratic time. docs/shaders.md lists the limits for users.
struct SyntaxLimits {
  uint32_t operators = 1 << 16;     // in one expression
  uint32_t brackets = 1 << 10;      // within each other
  uint32_t statements = 1 << 12;    // within each other without braces, as in a chain of `else if`
  uint32_t arguments = UINT32_MAX;  // between one pair of parentheses
};

// The tokens are those after preprocessing. The text as it was written gives the line, unless a macro or a header is at
// fault.
void check_syntax_limits(std::span<const Token> tokens, std::string_view written, const std::string& name,
                         const SyntaxLimits& limits = {});

}  // namespace lanewise
