#include "engine/messages.h"

#include <fmt/printf.h>

#include <regex>

#include "support/bits.h"

namespace lanewise {
namespace {

// Holds the parts of a printf conversion specification, such as `%8.3v4f`.
struct Conversion {
  std::string flags;  // with the width and the precision
  size_t count = 1;   // of a vector's components
  std::string length;
  char letter = 'x';
};

// Integers use C's snprintf, because fmt's printf treats them differently. Floats use fmt's, because it ignores the
// host's locale.
std::string convert_integer(const Conversion& conversion, Bits bits) {
  std::array<char, 1024> text{};  // a width or a precision has at most three digits
  std::snprintf(text.data(), text.size(), ("%" + conversion.flags + "l" + conversion.letter).c_str(), bits);
  return text.data();
}

// An operand's type gives its width, unless a length modifier says that it was promoted from a narrower type.
std::string convert(const Conversion& conversion, Type type, Bits bits) {
  const std::string format = "%" + conversion.flags + conversion.letter;
  const unsigned width = conversion.length == "hh" ? 8 : (conversion.length == "h" ? 16 : bit_width(type));
  switch (conversion.letter) {
    case 'd':
    case 'i': return convert_integer(conversion, type == Type::i1 ? bits : static_cast<Bits>(sign_extend(bits, width)));
    case 'o':
    case 'u':
    case 'x':
    case 'X': return convert_integer(conversion, bits & low_bits(width));
    case 'c': return fmt::sprintf(format, static_cast<char>(bits));
    case 'p': return fmt::sprintf(format, std::bit_cast<const void*>(bits));
    case 's': return fmt::sprintf(format, type == Type::ptr && bits != 0 ? std::bit_cast<const char*>(bits) : "(null)");
    default:
      return fmt::sprintf(format, to_double(is_float(type) ? type : (type == Type::i64 ? Type::f64 : Type::f32), bits));
  }
}

}  // namespace

std::string format_message(const Message& message, std::span<const Bits> operands) {
  static const std::regex kOfGlsl(
      R"(%%|%([-+ #0]{0,5}\d{0,3}(?:\.\d{1,3})?)(?:v([234]))?(?:ul\b|(l{0,2})([diouxXaAeEfFgG])))");
  static const std::regex kOfC(
      R"(%%|%([-+ #0]{0,5}\d{0,3}(?:\.\d{0,3})?)(?:v([2348]|16))?(hh|hl|h|ll|l|z|)([diouxXaAeEfFgGcsp]))");
  const bool is_c = message.kind == Message::Kind::c_output;
  std::string text;
  size_t used = 0;
  auto rest = message.format.cbegin();
  for (std::smatch match; std::regex_search(rest, message.format.cend(), match, is_c ? kOfC : kOfGlsl);
       rest = match[0].second) {
    text += match.prefix();
    const Conversion conversion{match[1], match[2].matched ? std::stoul(match[2]) : 1, match[3],
                                match[4].matched ? *match[4].first : 'x'};
    if (match[0] == "%%" || conversion.count > operands.size() - used) {
      text += match[0] == "%%" ? "%" : match.str();
      continue;
    }
    for (size_t i = 0; i < conversion.count; ++i, ++used) {
      if (i != 0) text += is_c ? "," : ", ";
      text += convert(conversion, message.operands[used], operands[used]);
    }
  }
  text.append(rest, message.format.cend());
  return message.kind == Message::Kind::output && !text.ends_with('\n') ? text + '\n' : text;
}

}  // namespace lanewise
