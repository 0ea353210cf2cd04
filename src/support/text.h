// Small helpers for parsing text.
#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace lanewise {

// Returns nothing unless the whole text is a number of this type. Unsigned integers may be written in hexadecimal,
// after `0x`.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const char* const begin = std::to_address(text.begin());
  const char* const end = std::to_address(text.end());
  std::from_chars_result result{};
  if constexpr (std::is_unsigned_v<Number>) {
    const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    result = hexadecimal ? std::from_chars(begin + 2, end, number, 16) : std::from_chars(begin, end, number);
  } else {
    result = std::from_chars(begin, end, number);
  }
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return number;
}

inline std::string lower_case(std::string_view text) {
  std::string lower;
  for (const char character : text) lower += static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  return lower;
}

inline std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) parts.emplace_back(part.begin(), part.end());
  return parts;
}

inline std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

}  // namespace lanewise
