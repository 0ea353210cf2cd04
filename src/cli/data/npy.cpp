// Reads and writes NumPy's .npy format. Versions 1 to 3 can be read.

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "cli/data/array_files.h"
#include "support/bits.h"
#include "support/tokens.h"

namespace lanewise::cli {
namespace {

using Shape = std::vector<uint64_t>;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLengthOffset = kMagic.size() + 2;
constexpr size_t kDataAlignment = 64;
constexpr size_t kLongestHeader = 1 << 20;
constexpr uint64_t kLargestRecord = 1 << 20;  // in bytes
constexpr uint32_t kDeepestHeader = 64;

// This is a parsed Python literal, which is what a .npy header holds. In a dictionary's items, keys and values
// alternate.
struct Literal {
  // This is the text of a string, a number or a name, or the opening bracket of a collection.
  std::string_view text;
  std::vector<Literal> items;
  bool is_string = false;

  static Literal take(std::span<const Token>& tokens, uint32_t depth) {
    if (depth > kDeepestHeader) fail("its header nests deeper than the limit of {}", kDeepestHeader);
    if (tokens.empty()) fail("its header is cut short");
    const std::string_view first = tokens[0].text;
    tokens = tokens.subspan(1);
    if (first.size() > 1 && (first[0] == '\'' || first[0] == '"')) return {first.substr(1, first.size() - 2), {}, true};
    Literal literal{first};
    if (first != "(" && first != "[" && first != "{") return literal;
    for (Literal item = take(tokens, depth + 1); !item.is_one_of(")]}"); item = take(tokens, depth + 1)) {
      if (!item.is_one_of(",:")) literal.items.push_back(std::move(item));
    }
    return literal;
  }

  bool is_one_of(std::string_view marks) const { return !is_string && marks.find(text) != std::string_view::npos; }

  const Literal& at(std::string_view key) const {
    for (size_t i = 0; i + 1 < items.size(); i += 2) {
      if (items[i].text == key) return items[i + 1];
    }
    fail("its header has no '{}'", key);
  }

  Shape shape() const {
    if (text != "(") fail("its header has a shape that is not a tuple");
    Shape extents;
    for (const Literal& item : items) extents.push_back(parse_value({Type::i64}, item.text));
    return extents;
  }
};

uint64_t size_of(std::span<const uint64_t> shape, uint64_t each = 1) {
  for (const uint64_t extent : shape) {
    if (__builtin_mul_overflow(each, extent, &each)) fail("its shape is too large");
  }
  return each;
}

std::string code_of(ScalarType type) {
  if (type.type == Type::i1) return "b1";
  return fmt::format("{}{}", is_float(type.type) ? 'f' : (type.is_signed ? 'i' : 'u'), byte_size(type.type));
}

ScalarType type_coded(std::string_view code) {
  if (code == "b1") return {Type::i1};
  for (const ScalarType type : kElementTypes) {
    if (code_of(type) == code) return type;
  }
  fail("its type '{}' is not a bool, an integer, a float or a complex number with parts of up to 64 bits", code);
}

// This is NumPy's dtype, which describes one item of the array.
struct DataType {
  Record record;
  std::vector<bool> is_big_endian;  // by scalar
  std::vector<Array::Field> fields;

  explicit DataType(const Literal& description) {
    if (description.is_string) {
      add_code(description.text);
    } else {
      for (const Literal& field : description.items) add_field(field);
    }
  }

  void grow(uint64_t bytes) {
    if (bytes > kLargestRecord - record.stride) fail("its records exceed the limit of {} bytes", kLargestRecord);
    record.stride += bytes;
  }

  // Adds a type code such as `<f4`. A complex number becomes two floats, and `V` is a gap.
  void add_code(std::string_view code) {
    const bool is_big = code.starts_with('>');
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    if (code.starts_with('V')) return grow(parse_value({Type::i64}, code.substr(1)));
    const bool is_complex = code == "c8" || code == "c16";
    const ScalarType type = is_complex ? ScalarType{code == "c8" ? Type::f32 : Type::f64} : type_coded(code);
    for (int part = 0; part < (is_complex ? 2 : 1); ++part) {
      record.scalars.push_back({type, record.stride});
      is_big_endian.push_back(is_big);
      grow(byte_size(type.type));
    }
  }

  // Adds a field of a record, which the header writes as (name, type) or (name, type, shape).
  void add_field(const Literal& field) {
    if (field.items.size() < 2) fail("its header has a field with no type");
    const DataType type(field.items[1]);
    Shape shape = field.items.size() > 2 ? field.items[2].shape() : Shape();
    const uint32_t start = record.stride;
    grow(size_of(shape, type.record.stride));
    for (uint32_t at = start; at < record.stride; at += type.record.stride) {
      for (const auto& [scalar, offset] : type.record.scalars) record.scalars.push_back({scalar, at + offset});
      is_big_endian.insert(is_big_endian.end(), type.is_big_endian.begin(), type.is_big_endian.end());
    }
    if (type.record.scalars.size() > 1) shape.push_back(type.record.scalars.size());
    if (!type.record.scalars.empty() && record.stride != start) {
      fields.push_back({std::string(field.items[0].is_string ? field.items[0].text : ""), shape});
    }
  }
};

// Reorders data from Fortran's order, in which the first index runs fastest. NumPy saves a transposed array that way.
std::string in_c_order(std::string_view bytes, Shape shape, size_t item_size) {
  std::erase(shape, 1);
  Shape strides(shape.size());
  std::exclusive_scan(shape.begin(), shape.end(), strides.begin(), uint64_t{item_size}, std::multiplies());
  std::string ordered(bytes.size(), '\0');
  Shape index(shape.size());
  for (size_t to = 0, from = 0; to < bytes.size(); to += item_size) {
    std::memcpy(&ordered[to], &bytes[from], item_size);
    for (size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis]) break;
      from -= std::exchange(index[axis], 0) * strides[axis];
    }
  }
  return ordered;
}

void make_little_endian(std::string& bytes, const DataType& type) {
  for (size_t i = 0; i < type.record.scalars.size(); ++i) {
    const auto [scalar, offset] = type.record.scalars[i];
    for (size_t at = offset; type.is_big_endian[i] && at < bytes.size(); at += type.record.stride) {
      std::reverse(&bytes[at], &bytes[at + byte_size(scalar.type)]);
    }
  }
}

// Removes the header from `contents` and returns it, so that only the data remains.
std::string take_header(std::string& contents) {
  if (!is_npy(contents) || contents.size() < kLengthOffset + 4) fail("it is not a .npy file");
  const size_t length_size = contents[kMagic.size()] == 1 ? 2 : 4;
  size_t length = 0;
  std::memcpy(&length, &contents[kLengthOffset], length_size);
  const size_t data_offset = kLengthOffset + length_size + length;
  if (length > kLongestHeader || data_offset > contents.size()) fail("its header is truncated or too long");
  std::string header = contents.substr(kLengthOffset + length_size, length);
  contents.erase(0, data_offset);
  return header;
}

std::string tuple_of(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.empty() ? "" : ",");
}

bool have_one_type(std::span<const ScalarField> scalars) {
  return std::ranges::count(scalars, scalars[0].type, &ScalarField::type) == std::ssize(scalars);
}

// Writes the dtype of an array of records. A field keeps its name unless that would need escapes, in which case it gets
// NumPy's default name. A field that mixes types becomes a nested record.
std::string describe_fields(const Array& array, std::span<const ScalarField> scalars) {
  std::vector<std::string> fields;
  const auto is_plain = [](unsigned char character) {
    return std::isprint(character) != 0 && character != '\\' && character != '\'';
  };
  for (size_t i = 0; !scalars.empty(); ++i) {
    const Array::Field field = i < array.fields.size() ? array.fields[i] : Array::Field();
    const std::span own = scalars.first(size_of(field.shape));
    const bool has_name = !field.name.empty() && std::ranges::all_of(field.name, is_plain);
    if (have_one_type(own)) {
      fields.push_back(fmt::format("('{}', '<{}', {})", has_name ? field.name : fmt::format("f{}", i),
                                   code_of(own[0].type), tuple_of(field.shape)));
    } else {
      fields.push_back(
          fmt::format("('{}', {})", has_name ? field.name : fmt::format("f{}", i), describe_fields({}, own)));
    }
    scalars = scalars.subspan(own.size());
  }
  return fmt::format("[{}]", fmt::join(fields, ", "));
}

}  // namespace

bool is_npy(std::string_view contents) { return contents.starts_with(kMagic); }

Array from_npy(std::string contents) {
  const std::string text = take_header(contents);
  const std::vector<Token> tokens = tokenize(text);
  std::span<const Token> rest = tokens;
  const Literal header = Literal::take(rest, 0);
  const DataType type(header.at("descr"));
  if (type.record.scalars.empty()) fail("its type holds no numbers");

  Array array{.bytes = std::move(contents), .shape = header.at("shape").shape()};
  const uint64_t bytes = size_of(array.shape, type.record.stride);
  if (bytes != array.bytes.size()) fail("it has {} bytes of data, and its shape needs {}", array.bytes.size(), bytes);
  if (header.at("fortran_order").text == "True") array.bytes = in_c_order(array.bytes, array.shape, type.record.stride);
  make_little_endian(array.bytes, type);
  if (type.fields.empty()) {
    array.element = type.record.scalars[0].type;
    if (type.record.scalars.size() > 1) array.shape.push_back(type.record.scalars.size());
  } else {
    array.record = type.record;
    array.fields = type.fields;
  }
  return array;
}

std::string to_npy(const Array& array) {
  const Record record = packed(record_of(array));
  const std::string without_gaps = array.record ? converted(array, record).bytes : "";
  const std::string& data = array.record ? without_gaps : array.bytes;
  const bool is_plain = array.fields.empty() && have_one_type(record.scalars);
  const uint64_t count = data.size() / (is_plain ? byte_size(record.scalars[0].type.type) : record.stride);
  std::string header = fmt::format(
      "{{'descr': {}, 'fortran_order': False, 'shape': {}, }}",
      is_plain ? fmt::format("'<{}'", code_of(record.scalars[0].type)) : describe_fields(array, record.scalars),
      tuple_of(!array.shape.empty() && size_of(array.shape) == count ? array.shape : Shape{count}));
  const char version = header.size() + kDataAlignment <= UINT16_MAX ? 1 : 2;
  const size_t length_size = version == 1 ? 2 : 4;
  const size_t start = kLengthOffset + length_size;
  header.resize(align_up(start + header.size() + 1, kDataAlignment) - start, ' ');
  header.back() = '\n';
  const size_t length = header.size();
  return std::string(kMagic) + version + '\0' + std::string(reinterpret_cast<const char*>(&length), length_size) +
         header + data;
}

}  // namespace lanewise::cli
