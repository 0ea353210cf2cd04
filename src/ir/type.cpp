#include "ir/type.h"

#include <fmt/format.h>

#include <bit>

#include "support/bits.h"
#include "support/text.h"

namespace lanewise {

double to_double(Type type, Bits bits) {
  if (type == Type::f16) return static_cast<double>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
  if (type == Type::f32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

Bits from_double(Type type, double number) {
  if (type == Type::f16) return std::bit_cast<uint16_t>(static_cast<_Float16>(number));
  if (type == Type::f32) return std::bit_cast<uint32_t>(static_cast<float>(number));
  return std::bit_cast<Bits>(number);
}

std::string format_float(Type type, Bits bits) {
  const double number = to_double(type, bits);
  return type == Type::f64 ? fmt::to_string(number) : fmt::to_string(static_cast<float>(number));
}

std::optional<Bits> parse_scalar(Type type, std::string_view text) {
  if (text == "true" || text == "false") {
    if (is_float(type)) return std::nullopt;
    return text == "true";
  }
  if (is_float(type)) {
    const std::optional<double> number = parse_number<double>(text);
    return number ? std::optional(from_double(type, *number)) : std::nullopt;
  }
  const bool negative = text.starts_with('-');
  const std::optional<Bits> magnitude = parse_number<Bits>(text.substr(negative ? 1 : 0));
  const Bits mask = low_bits(bit_width(type));
  if (!magnitude || *magnitude > (negative ? sign_bit(type) : mask)) return std::nullopt;
  return (negative ? -*magnitude : *magnitude) & mask;
}

}  // namespace lanewise
