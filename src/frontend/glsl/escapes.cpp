#include "frontend/glsl/escapes.h"

#include <fmt/format.h>

#include <cstring>
#include <glslang/SPIRV/spirv.hpp>
#include <map>

#include "support/text.h"

namespace lanewise {
namespace {

// An escape is this control character and two hexadecimal digits.
constexpr unsigned char kMark = 0x7f;
constexpr size_t kEscapeLength = 3;
constexpr size_t kHeaderWords = 5;

// Leaves in `text` an escape that is cut short.
std::string take_unescaped(std::string& text) {
  std::string plain;
  size_t at = 0;
  while (at < text.size() && (text[at] != kMark || at + kEscapeLength <= text.size())) {
    const bool is_escape = text[at] == kMark;
    plain +=
        is_escape ? static_cast<char>(parse_number<uint8_t>("0x" + text.substr(at + 1, 2)).value_or('?')) : text[at];
    at += is_escape ? kEscapeLength : 1;
  }
  text.erase(0, at);
  return plain;
}

}  // namespace

std::string escape_non_ascii(std::string_view text) {
  std::string ascii;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    ascii += static_cast<char>(std::min(byte, kMark));
    if (byte >= kMark) ascii += fmt::format("{:02x}", byte);
  }
  return ascii;
}

std::string unescape(std::string_view text) {
  std::string rest(text);
  return take_unescaped(rest);
}

std::vector<uint32_t> unescape_strings(std::span<const uint32_t> module) {
  static const std::map<uint32_t, size_t> kWordsBeforeString = {
      {spv::OpString, 2}, {spv::OpSource, 4}, {spv::OpSourceContinued, 1}};
  std::vector<uint32_t> words(module.begin(), module.begin() + kHeaderWords);
  // A long source continues in the next instruction, perhaps in the middle of an escape.
  std::string pending;
  // The strings come before the names. Later on, the length of a large table may have wrapped.
  for (module = module.subspan(kHeaderWords); !module.empty() && (module[0] & spv::OpCodeMask) != spv::OpName;) {
    const std::span<const uint32_t> instruction = module.first(module[0] >> spv::WordCountShift);
    module = module.subspan(instruction.size());
    const uint32_t op = instruction[0] & spv::OpCodeMask;
    const size_t kept =
        std::min(kWordsBeforeString.contains(op) ? kWordsBeforeString.at(op) : SIZE_MAX, instruction.size());
    const size_t start = words.size();
    words.insert(words.end(), instruction.begin(), instruction.first(kept).end());
    if (kept == instruction.size()) continue;
    pending += reinterpret_cast<const char*>(&instruction[kept]);
    const std::string text = take_unescaped(pending);
    words.resize(words.size() + (text.size() / sizeof(uint32_t)) + 1);
    std::memcpy(&words[start + kept], text.c_str(), text.size() + 1);
    words[start] = static_cast<uint32_t>((words.size() - start) << spv::WordCountShift) | op;
  }
  words.insert(words.end(), module.begin(), module.end());
  return words;
}

}  // namespace lanewise
