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

// Returns the length of the first line, or kEnd if no newline ends it. A backslash before a newline continues the line.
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

// Returns the length of the token, comment or directive at the start of the text. If that is unfinished, the length may
// exceed the size of the text.
size_t length_of_first(std::string_view text) {
  constexpr auto kPairs = std::to_array<std::string_view>(
      {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--", "->", "+=", "-=", "*=", "/=", "|=", "&="});
  if (text.starts_with('#') || text.starts_with("//")) return length_of_line(text);
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size()) + 2;
  if (text[0] == '"' || text[0] == '\'') return length_of_string(text);
  if (is_in_word(text[0]) || (text.size() > 1 && text[0] == '.' && is_digit(text[1]))) return length_of_word(text);
  return std::ranges::count(kPairs, text.substr(0, 2)) + 1;
}

// Says where a source first exceeds a limit, and which.
struct Excess {
  uint32_t line;
  std::string message;
};

// Holds the counts for one pair of brackets that is open.
struct Level {
  uint32_t operators_before = 0;
  uint32_t operators = 0;
  uint32_t statements = 0;
  uint32_t arguments = 0;
  bool is_parenthesis = false;
};

// Adds a token to the counts. The operators before an opening bracket count toward each item inside it, but one item's
// operators do not count toward the next item, so a list of initialisers may have any length.
void count(std::vector<Level>& levels, const Token& token, bool is_before_else) {
  constexpr auto kControls = std::to_array<std::string_view>({"if", "for", "while", "do", "switch"});
  if (token == "(" || token == "[" || token == "{") {
    const uint32_t before = token == "{" ? 0 : levels.back().operators;
    levels.push_back({.operators_before = before, .operators = before, .is_parenthesis = token == "("});
  } else if ((token == ")" || token == "]" || token == "}") && levels.size() > 1) {
    levels.pop_back();
  }
  Level& level = levels.back();
  if (token == "," || token == ";") level.operators = level.operators_before;
  if (token == "," && level.is_parenthesis) ++level.arguments;
  if ((token == ";" || token == "}") && !is_before_else) level.statements = 0;
  if (std::ranges::count(kControls, token.text) != 0) ++level.statements;
  if (kOperatorCharacters.find(token.text[0]) != kEnd && token.text.find_first_of("0123456789") == kEnd)
    ++level.operators;
}

std::optional<Excess> find_excess(std::span<const Token> tokens, const SyntaxLimits& limits) {
  std::vector<Level> levels(1);
  for (size_t i = 0; i < tokens.size(); ++i) {
    count(levels, tokens[i], i + 1 < tokens.size() && tokens[i + 1] == "else");
    const Level& level = levels.back();
    const auto excess = [&](fmt::format_string<uint32_t&> format, uint32_t limit) {
      return Excess{tokens[i].line, fmt::format(format, limit)};
    };
    if (level.operators > limits.operators)
      return excess("an expression exceeds the limit of {} operators", limits.operators);
    if (level.arguments >= limits.arguments)
      return excess("a list exceeds the limit of {} arguments", limits.arguments);
    if (level.statements > limits.statements)
      return excess("statements nest deeper than the limit of {}", limits.statements);
    if (levels.size() - 1 > limits.brackets)
      return excess("brackets nest deeper than the limit of {}", limits.brackets);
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
