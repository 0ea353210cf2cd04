#include "cli/array.h"

#include <cmath>
#include <cstring>
#include <functional>
#include <random>
#include <ranges>

#include "ir/limits.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace lanewise::cli {
namespace {

ScalarType parse_type(std::string_view name) {
  for (const ScalarType type : kElementTypes) {
    if (name_of(type) == lower_case(name)) return type;
  }
  fail("'{}' is not a type: use u8 to u64, i8 to i64, or f16 to f64", name);
}

Array tabulate(ScalarType element, uint64_t count, const std::function<Bits(uint64_t)>& value) {
  const size_t size = byte_size(element.type);
  if (count > kMaxBufferBytes / size) fail("{} elements exceed the limit of {} bytes", count, kMaxBufferBytes);
  Array array{std::string(count * size, '\0'), element};
  for (uint64_t i = 0; i < count; ++i) {
    const Bits bits = value(i);
    std::memcpy(&array.bytes[i * size], &bits, size);
  }
  return array;
}

// Floats lie in [0, 1). The standard fixes this generator's output, but not its distributions'.
Bits random_value(std::mt19937_64& generator, Type type) {
  if (!is_float(type)) return generator();
  const int digits = type == Type::f16 ? 11 : (type == Type::f32 ? 24 : 53);
  return from_double(type, std::ldexp(static_cast<double>(generator() >> (64 - digits)), -digits));
}

// KIND:COUNT[:TYPE[:SEED]]
Array generate(std::span<const std::string_view> fields, std::optional<ScalarType> expected) {
  const std::string_view kind = fields[0];
  if (fields.size() > (kind == "random" ? 4 : 3)) fail("'{}' has too many fields", kind);
  if (fields.size() > 2 && !fields[2].empty()) expected = parse_type(fields[2]);
  if (!expected) fail("its members have no one type; name one, as in {}:{}:u32", kind, fields[1]);
  const ScalarType element = *expected;
  if (kind == "values") {
    const std::vector<std::string_view> values = split(fields[1], ',');
    return tabulate(element, values.size(), [&](uint64_t i) { return parse_value(element, values[i]); });
  }
  const uint64_t count = parse_value({Type::i64}, fields[1]);
  if (kind == "zeros") return tabulate(element, count, [](uint64_t) { return Bits{0}; });
  if (kind == "iota") {
    return tabulate(element, count, [&](uint64_t i) {
      return is_float(element.type) ? from_double(element.type, static_cast<double>(i)) : i;
    });
  }
  std::mt19937_64 generator(fields.size() > 3 ? parse_value({Type::i64}, fields[3]) : 0);
  return tabulate(element, count, [&](uint64_t) { return random_value(generator, element.type); });
}

}  // namespace

std::string name_of(ScalarType type) {
  if (type.type == Type::i1) return "bool";
  return fmt::format("{}{}", is_float(type.type) ? 'f' : (type.is_signed ? 'i' : 'u'), bit_width(type.type));
}

Bits parse_value(ScalarType type, std::string_view text) {
  const std::optional<Bits> bits = parse_scalar(type.type, lower_case(text));
  const bool is_decimal_integer = is_integer(type.type) && !lower_case(text).starts_with("0x");
  const bool is_held_as_negative = bits && type.is_signed && (*bits & sign_bit(type.type)) != 0;
  if (!bits || (is_decimal_integer && *bits != 0 && text.starts_with('-') != is_held_as_negative)) {
    fail("'{}' is not a value of type {}", text, name_of(type));
  }
  return *bits;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) parts.emplace_back(part.begin(), part.end());
  return parts;
}

Array make_array(const std::string& source, std::optional<ScalarType> expected) {
  const std::vector<std::string_view> fields = split(source, ':');
  for (const std::string_view generator : {"zeros", "iota", "random", "values"}) {
    if (fields.size() > 1 && fields[0] == generator) return generate(fields, expected);
  }
  if (extension_of(source) == ".txt") fail("{}: text is for output only; use .npy, raw bytes or values:", source);
  if (extension_of(source) != ".npy") return {read_file(source), expected};
  Array array = from_npy(read_file(source), source);
  if (expected && element_of(array).type != expected->type) {
    fail("{} holds {}, but the shader declares {}", source, name_of(element_of(array)), name_of(*expected));
  }
  return array;
}

Bits parse_member_value(ScalarType type, std::string_view text) {
  const bool is_truth = type.type == Type::i32 && (text == "true" || text == "false");
  return parse_value(is_truth ? ScalarType{Type::i1} : type, text);
}

std::string serialize(const Array& array, const std::string& name, const std::string& path) {
  if (path.empty()) return fmt::format("{}: {}", name, to_text(array, ' '));
  if (extension_of(path) == ".npy") return to_npy(array);
  return extension_of(path) == ".txt" ? to_text(array, '\n') : array.bytes;
}

ScalarType element_of(const Array& array) {
  const ScalarType element = array.element.value_or(ScalarType{});
  return array.bytes.size() % byte_size(element.type) == 0 ? element : ScalarType{Type::i8};
}

std::string to_text(const Array& array, char separator) {
  const auto [type, is_signed] = element_of(array);
  std::string text;
  for (size_t at = 0; at < array.bytes.size(); at += byte_size(type)) {
    Bits bits = 0;
    std::memcpy(&bits, &array.bytes[at], byte_size(type));
    if (at != 0) text += separator;
    if (is_float(type)) {
      text += format_float(type, bits);
    } else {
      text += is_signed ? std::to_string(sign_extend(bits, bit_width(type))) : std::to_string(bits);
    }
  }
  return text + '\n';
}

}  // namespace lanewise::cli
