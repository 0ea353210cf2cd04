#include "frontend/slang/dialect.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <regex>
#include <set>

#include "support/error.h"
#include "support/text.h"

namespace lanewise::slang {
namespace {

// HLSL implicitly truncates a vector where a shorter one is wanted. The numbers are costs for overload resolution, and
// rank these conversions after all those that lose nothing.
constexpr std::string_view kTruncations = R"(
  extension<T> vector<T, 3> {
    __implicit_conversion(850) __init(vector<T, 4> longer) { this = longer.xyz; }
  }
  extension<T> vector<T, 2> {
    __implicit_conversion(850) __init(vector<T, 3> longer) { this = longer.xy; }
    __implicit_conversion(860) __init(vector<T, 4> longer) { this = longer.xy; }
  })";

// These are definitions, in Slang, of the HLSL intrinsics that Slang lacks or gives another meaning when it compiles to
// SPIR-V.
constexpr auto kIntrinsics = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"dst", "float4 dst(float4 a, float4 b) { return float4(1, a.y * b.y, a.z, b.w); }"},
    {"frexp", R"(
      float frexp(float x, out float exponent) { int whole; x = frexp(x, whole); exponent = whole; return x; }
      vector<float, N> frexp<let N : int>(vector<float, N> x, out vector<float, N> exponent) {
        vector<int, N> whole; x = frexp(x, whole); exponent = whole; return x;
      })"},
    {"msad4", R"(
      uint4 msad4(uint reference, uint2 source, uint4 sums) {
        for (uint i = 0; i < 4; ++i) {
          int wanted = (reference >> (8 * i)) & 255;
          uint4 at = uint4(0, 1, 2, 3) + i;
          int4 bytes = int4((select(at < 4, source.xxxx, source.yyyy) >> (8 * (at & 3))) & 255);
          if (wanted != 0) sums += uint4(abs(bytes - wanted));
        }
        return sums;
      })"},
    {"WaveActiveAllEqual", R"(
      vector<bool, N> WaveActiveAllEqual<T : __BuiltinType, let N : int>(vector<T, N> value) {
        vector<bool, N> equal;
        for (int i = 0; i < N; ++i) equal[i] = WaveActiveAllEqual(value[i]);
        return equal;
      })"},
    {"WaveMultiPrefixCountBits",
     "uint WaveMultiPrefixCountBits(bool bit, uint4 mask) { return WaveMultiPrefixSum(uint(bit), mask); }"},
});

// Says whether the source declares a function of this name. Only in a declaration does another word, the result's type,
// come just before the name.
bool defines(std::span<const Token> tokens, std::string_view function) {
  const auto declares = [&](const Token& before, const Token& name) {
    return name == function && std::isalpha(static_cast<unsigned char>(before.text[0])) != 0 && before != "return";
  };
  return std::ranges::adjacent_find(tokens, declares) != tokens.end();
}

}  // namespace

// In HLSL, `half` and the `min` types promise only a minimum precision, and take 32 bits in a buffer. So they become
// the 32-bit types. A shader that wants 16 bits says `float16_t`.
std::map<std::string, std::string> hlsl_macros() {
  const std::map<std::string, std::string> scalars = {{"half", "float"},       {"min16float", "float"},
                                                      {"min10float", "float"}, {"min16int", "int"},
                                                      {"min12int", "int"},     {"min16uint", "uint"}};
  std::map<std::string, std::string> macros = {{"dword", "uint"}, {"__HLSL__", "1"}, {"__SLANG__", "0"}};
  for (const auto& [name, type] : scalars) {
    macros[name] = type;
    for (int rows = 1; rows <= 4; ++rows) {
      macros[fmt::format("{}{}", name, rows)] = fmt::format("{}{}", type, rows);
      for (int columns = 1; columns <= 4; ++columns) {
        macros[fmt::format("{}{}x{}", name, rows, columns)] = fmt::format("{}{}x{}", type, rows, columns);
      }
    }
  }
  return macros;
}

std::string hlsl_declarations(std::span<const Token> tokens) {
  std::string text(kTruncations);
  for (const auto& [name, definition] : kIntrinsics) {
    if (mentions(tokens, {name, "("}) && !defines(tokens, name)) text += definition;
  }
  return text;
}

std::string with_visible_pragmas(std::string_view text) {
  constexpr std::string_view kPragma = "pack_matrix";
  std::string visible(text);
  for (size_t at = text.find(kPragma); at != std::string_view::npos; at = text.find(kPragma, at + 1)) {
    const size_t start = text.rfind('\n', at) + 1;
    const std::string_view before = trim(text.substr(start, at - start));
    if (before.starts_with('#') && trim(before.substr(1)) == "pragma")
      visible.replace(start, at - start, at - start, ' ');
  }
  return visible;
}

bool has_row_major_matrices(std::span<const Token> tokens, const std::string& name) {
  if (!mentions(tokens, {"pack_matrix", "("})) return false;
  static const std::regex kMatrix("matrix|(float|double|u?int|bool)((16|32|64)_t)?[1-4]x[1-4]");
  constexpr size_t kLongestType = 16;
  std::set<bool> defaults;
  bool is_row_major = false;
  for (size_t i = 0; i + 2 < tokens.size(); ++i) {
    const std::string_view word = tokens[i].text;
    if (word == "pack_matrix") is_row_major = lower_case(tokens[i + 2].text) == "row_major";
    const bool is_qualified = i != 0 && tokens[i - 1].text.ends_with("_major");
    if (!is_qualified && word.size() <= kLongestType && std::regex_match(word.begin(), word.end(), kMatrix)) {
      defaults.insert(is_row_major);
    }
  }
  if (defaults.size() > 1) {
    fail("{}: #pragma pack_matrix must come before every matrix and not change; use row_major and column_major", name);
  }
  return defaults.contains(true);
}

void refuse_casts_that_fill(std::span<const Token> tokens, const std::string& name) {
  static const std::regex kZero(R"((0x)?[0.]*0[0.]*[uUlLfFhH]*)");
  const auto is_word = [](const Token& token) {
    return std::isalnum(static_cast<unsigned char>(token.text[0])) != 0 || token.text[0] == '_';
  };
  std::set<std::string_view> structs;
  for (size_t i = 1; i + 3 < tokens.size(); ++i) {
    if (tokens[i - 1] == "struct") structs.insert(tokens[i].text);
    if (tokens[i - 1] == "typedef" && structs.contains(tokens[i].text)) structs.insert(tokens[i + 1].text);
    // After a word, such as `if` or `sizeof`, a parenthesis does not start a cast.
    if (tokens[i] != "(" || (is_word(tokens[i - 1]) && tokens[i - 1] != "return")) continue;
    size_t end = i + 2;
    while (end + 4 < tokens.size() && tokens[end] == "[" && tokens[end + 2] == "]") end += 3;
    const Token& operand = tokens[end + 1];
    const bool is_to_array = end != i + 2 && (is_word(operand) || operand == "(");
    const bool is_cast = tokens[end] == ")" && (structs.contains(tokens[i + 1].text) || is_to_array);
    if (is_cast && !std::regex_match(operand.text.begin(), operand.text.end(), kZero)) {
      fail("{}: Slang can cast only 0 to a struct or an array, not '{}'; list the members in braces", name,
           operand.text);
    }
  }
}

}  // namespace lanewise::slang
