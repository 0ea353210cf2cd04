#include "support/tokens.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

#include "support/error.h"

namespace lanewise {
namespace {

constexpr size_t kEnd = std::string_view::npos;
constexpr std::string_view kOperatorCharacters = "+-*/%<>=!~&|^?.";

bool is_in_word(char character) { return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_'; }
bool is_digit(char character) { return std::isdigit(static_cast<unsigned char>(character)) != 0; }

// A backslash continues the line.
size_t length_of_line(std::string_view text) {
  size_t end = text.find('\n');
  while (end != kEnd && (text.substr(0, end).ends_with('\\') || text.substr(0, end).ends_with("\\\r"))) {
    end = text.find('\n', end + 1);
  }
  return end;
}

size_t length_of_string(std::string_view text) {
  size_t end = 1;
  while (end < text.size() && text[end] != text[0] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
  return end + 1;
}

size_t length_of_word(std::string_view text) {
  const bool is_number = text[0] == '.' || is_digit(text[0]);
  const auto continues_number = [&](size_t at) {
    return text[at] == '.' || ((text[at] == '-' || text[at] == '+') && (text[at - 1] == 'e' || text[at - 1] == 'E'));
  };
  size_t end = 1;
  while (end < text.size() && (is_in_word(text[end]) || (is_number && continues_number(end)))) ++end;
  return end;
}

// Of the token, comment or directive that the text starts with. It may be more than the text has.
size_t length_of_first(std::string_view text) {
  constexpr auto kPairs = std::to_array<std::string_view>(
      {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--", "->", "+=", "-=", "*=", "/=", "|=", "&="});
  if (text.starts_with('#') || text.starts_with("//")) return length_of_line(text);
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size()) + 2;
  if (text[0] == '"' || text[0] == '\'') return length_of_string(text);
  if (is_in_word(text[0]) || (text.size() > 1 && text[0] == '.' && is_digit(text[1]))) return length_of_word(text);
  return std::ranges::count(kPairs, text.substr(0, 2)) + 1;
}

struct Excess {
  uint32_t line;
  std::string message;
};

// The operators before a bracket count toward each item within it, but one item's do not count toward the next. So a
// table may have any length.
std::optional<Excess> find_excess(std::span<const Token> tokens, const SyntaxLimits& limits) {
  std::vector<uint32_t> before_bracket = {0};
  uint32_t operators = 0;
  for (const Token& token : tokens) {
    if (token == "(" || token == "[" || token == "{") {
      before_bracket.push_back(token == "{" ? 0 : operators);
    } else if ((token == ")" || token == "]" || token == "}") && before_bracket.size() > 1) {
      operators = before_bracket.back();
      before_bracket.pop_back();
    } else if (token == "," || token == ";") {
      operators = before_bracket.back();
    } else if (kOperatorCharacters.find(token.text[0]) != kEnd && !is_in_word(token.text.back())) {
      ++operators;
    }
    if (operators > limits.operators) {
      return Excess{token.line, fmt::format("an expression exceeds the limit of {} operators", limits.operators)};
    }
    if (before_bracket.size() - 1 > limits.brackets) {
      return Excess{token.line, fmt::format("brackets nest deeper than the limit of {}", limits.brackets)};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  for (Token token{.line = 1}; !text.empty(); text.remove_prefix(token.text.size())) {
    token.text = text.substr(0, length_of_first(text));
    const bool is_skipped = std::isspace(static_cast<unsigned char>(text[0])) != 0 || text.starts_with('#') ||
                            text.starts_with("//") || text.starts_with("/*");
    if (!is_skipped) tokens.push_back(token);
    token.line += std::ranges::count(token.text, '\n');
  }
  return tokens;
}

bool mentions(std::span<const Token> tokens, std::initializer_list<std::string_view> sequence) {
  return !std::ranges::search(tokens, sequence, {}, &Token::text).empty();
}

void check_syntax_limits(std::span<const Token> tokens, std::string_view written, const std::string& name,
                         const SyntaxLimits& limits) {
  const std::optional<Excess> excess = find_excess(tokens, limits);
  if (!excess) return;
  if (const auto plain = find_excess(tokenize(written), limits)) fail("{}:{}: {}", name, plain->line, plain->message);
  fail("{}: with its macros and headers, {}", name, excess->message);
}

}  // namespace lanewise
