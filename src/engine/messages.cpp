#include "engine/messages.h"

#include <fmt/printf.h>

#include <regex>

#include "support/bits.h"

namespace lanewise {
namespace {

std::string convert(const std::string& flags, char conversion, Type type, Bits bits) {
  const std::string format = "%" + flags + conversion;
  if (conversion == 'd' || conversion == 'i') {
    return fmt::sprintf(format, type == Type::i1 ? static_cast<int64_t>(bits) : sign_extend(bits, bit_width(type)));
  }
  if (std::string_view("ouxX").find(conversion) != std::string_view::npos) return fmt::sprintf(format, bits);
  return fmt::sprintf(format, to_double(is_float(type) ? type : (type == Type::i64 ? Type::f64 : Type::f32), bits));
}

}  // namespace

std::string format_message(const Message& message, std::span<const Bits> operands) {
  // Flags, width and precision; a vector's length; the conversion. An operand's own type says how wide it is.
  static const std::regex kConversion(
      R"(%%|%([-+ #0]{0,5}\d{0,3}(?:\.\d{1,3})?)(?:v([234]))?(?:ul\b|l{0,2}([diouxXaAeEfFgG])))");
  std::string text;
  size_t used = 0;
  auto rest = message.format.cbegin();
  for (std::smatch match; std::regex_search(rest, message.format.cend(), match, kConversion); rest = match[0].second) {
    text += match.prefix();
    const size_t count = match[2].matched ? *match[2].first - '0' : 1;
    if (match[0] == "%%" || count > operands.size() - used) {
      text += match[0] == "%%" ? "%" : match.str();
      continue;
    }
    for (size_t i = 0; i < count; ++i, ++used) {
      if (i != 0) text += ", ";
      text += convert(match[1], match[3].matched ? *match[3].first : 'x', message.operands[used], operands[used]);
    }
  }
  return text.append(rest, message.format.cend());
}

}  // namespace lanewise
