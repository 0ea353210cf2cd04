#include "cli/data/values.h"

#include <algorithm>
#include <cmath>
#include <regex>

#include "support/bits.h"
#include "support/error.h"
#include "support/text.h"

namespace lanewise::cli {
namespace {

constexpr std::string_view kOpening = "([{";
constexpr std::string_view kClosing = ")]}";

// Returns the number in lower case, without surrounding spaces, a plus sign or a type suffix such as `f`.
std::string plain_form_of(std::string_view text) {
  constexpr auto kSuffixes =
      std::to_array<std::string_view>({"u", "l", "ul", "ll", "ull", "s", "us", "f", "lf", "hf", "h"});
  std::string plain = lower_case(trim(text));
  if (plain.starts_with('+') && !plain.starts_with("+-")) plain.erase(0, 1);
  const bool is_hexadecimal = plain.find("0x") != std::string::npos;
  const size_t last = plain.find_last_of(is_hexadecimal ? "0123456789abcdef" : "0123456789.");
  if (last != std::string::npos && std::ranges::count(kSuffixes, plain.substr(last + 1)) != 0) plain.resize(last + 1);
  return plain;
}

// NumPy and spreadsheets write 3 as 3.0 or 3.000e+00, so a whole number in that form is accepted as an integer. From
// 2^53 on it is not, since the double might differ from the number that was written.
std::string as_integer(const std::string& text) {
  constexpr double kExactLimit = 0x1p53;
  const std::optional<double> number = parse_number<double>(text);
  const bool is_whole = number && *number == std::trunc(*number) && std::abs(*number) < kExactLimit;
  return is_whole ? std::to_string(static_cast<int64_t>(*number)) : text;
}

// Gives the shape of a type that is used as a constructor in a list of values, such as `vec3` or `mat4`.
struct Constructor {
  uint32_t columns = 1;
  uint32_t rows = 1;
  bool is_diagonal = false;  // A GLSL matrix that is made from one number has it only on the diagonal.
};

std::optional<Constructor> constructor_named(std::string_view word) {
  constexpr size_t kLongestName = 16;
  static const std::regex kType(
      "(?:(?:u?(?:char|short|int|long)|half|float|double|bool)(?:(?:8|16|32|64)_t)?|(?:[biud]|[iuf](?:8|16|32|64))?("
      "vec|mat))"
      "(?:([2348]|16)(?:x([234]))?)?");
  std::match_results<std::string_view::iterator> match;
  if (word.size() > kLongestName || !std::regex_match(word.begin(), word.end(), match, kType)) return std::nullopt;
  const uint32_t columns = parse_number<uint32_t>(match.str(2)).value_or(1);
  const bool is_matrix = match[1] == "mat";
  return Constructor{columns, parse_number<uint32_t>(match.str(3)).value_or(is_matrix ? columns : 1), is_matrix};
}

// Splits a list of values into its scalars, checking its brackets and expanding constructors.
class ListReader {
 public:
  explicit ListReader(std::string_view text) : rest_(text), has_commas_(text.find(',') != std::string_view::npos) {}

  std::vector<std::string_view> read() {
    while (!(rest_ = trim(rest_)).empty()) {
      if (rest_[0] == ',') {
        if (!std::exchange(follows_item_, false)) fail("a value is missing before a comma");
        rest_.remove_prefix(1);
      } else if (kClosing.find(rest_[0]) != std::string_view::npos) {
        close_group();
      } else {
        // Commas and spaces cannot be mixed as separators, because `1,5 2,5` may be two numbers with decimal commas.
        if (follows_item_ && has_commas_) fail("a comma is missing before '{}'", next_word());
        read_item();
      }
    }
    if (!groups_.empty()) fail("a '{}' is missing", groups_.back().closing);
    return std::move(values_);
  }

 private:
  // A group is a bracket that has been opened and not yet closed.
  struct Group {
    char closing;
    size_t first_value;
    Constructor constructor;
  };

  std::string_view next_word() const { return rest_.substr(0, rest_.find_first_of(" \t\r\n,()[]{}", 1)); }

  // Consumes a type such as `vec2`, `float[2]` or `(float2)`, if an opening bracket follows it.
  std::optional<Constructor> take_constructor() {
    const bool is_cast = rest_.starts_with('(');
    const std::string_view name = next_word().substr(is_cast ? 1 : 0);
    if (name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0) return std::nullopt;
    std::optional<Constructor> constructor = constructor_named(name);
    const size_t opening = rest_.find_first_not_of(" )[]0123456789", name.size() + (is_cast ? 1 : 0));
    if (!constructor || opening == std::string_view::npos || (rest_[opening] != '(' && rest_[opening] != '{')) {
      return std::nullopt;
    }
    if (rest_.substr(0, opening).find('[') != std::string_view::npos) constructor = Constructor();
    rest_.remove_prefix(opening);
    return constructor;
  }

  void read_item() {
    const Constructor constructor = take_constructor().value_or(Constructor());
    const size_t kind = kOpening.find(rest_[0]);
    follows_item_ = kind == std::string_view::npos;
    if (follows_item_) {
      values_.push_back(next_word());
      rest_.remove_prefix(values_.back().size());
      if (rest_.starts_with('(')) fail("'{}' is not a type of scalar, vector or matrix", values_.back());
    } else {
      groups_.push_back({kClosing[kind], values_.size(), constructor});
      rest_.remove_prefix(1);
    }
  }

  void close_group() {
    if (groups_.empty() || groups_.back().closing != rest_[0]) fail("a '{}' closes nothing", rest_[0]);
    const auto [columns, rows, is_diagonal] = groups_.back().constructor;
    const size_t first = groups_.back().first_value;
    const size_t given = values_.size() - first;
    const uint32_t wanted = columns * rows;
    if (wanted != 1 && given != 1 && given != wanted)
      fail("a constructor has {} values, and takes 1 or {}", given, wanted);
    for (uint32_t i = 1; given == 1 && i < wanted; ++i) {
      values_.push_back(is_diagonal && i / rows != i % rows ? "0" : values_[first]);
    }
    groups_.pop_back();
    rest_.remove_prefix(1);
    follows_item_ = true;
  }

  std::string_view rest_;
  bool has_commas_;
  bool follows_item_ = false;
  std::vector<Group> groups_;
  std::vector<std::string_view> values_;
};

}  // namespace

std::string name_of(ScalarType type) {
  if (type.type == Type::i1) return "bool";
  return fmt::format("{}{}", is_float(type.type) ? 'f' : (type.is_signed ? 'i' : 'u'), bit_width(type.type));
}

Bits parse_value(ScalarType type, std::string_view text) {
  std::string plain = plain_form_of(text);
  if (!is_float(type.type)) plain = as_integer(plain);
  const std::optional<Bits> bits = parse_scalar(type.type, plain);
  const bool is_decimal_integer = is_integer(type.type) && !plain.starts_with("0x");
  const bool is_held_as_negative = bits && type.is_signed && (*bits & sign_bit(type.type)) != 0;
  if (!bits || (is_decimal_integer && *bits != 0 && plain.starts_with('-') != is_held_as_negative)) {
    fail("'{}' is not a value of type {}", text, name_of(type));
  }
  return *bits;
}

std::string format_value(ScalarType type, Bits bits) {
  if (is_float(type.type)) return format_float(type.type, bits);
  return type.is_signed ? std::to_string(sign_extend(bits, bit_width(type.type))) : std::to_string(bits);
}

std::vector<std::string_view> split_values(std::string_view text) { return ListReader(text).read(); }

}  // namespace lanewise::cli
