#include "cli/data/array.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "ir/limits.h"
#include "support/bits.h"
#include "support/error.h"

namespace lanewise::cli {
namespace {

Record single(ScalarType type) { return {{{type, 0}}, byte_size(type.type)}; }

bool has_64_bits(const ScalarField& scalar) { return bit_width(scalar.type.type) == 64; }

// Tests whether numbers of this type may be converted to the shader's type. Only 64-bit numbers and bools may, because
// NumPy makes those by default. The user chose any other type on purpose, so a mismatch there is an error.
bool is_convertible(ScalarType type) { return bit_width(type.type) == 64 || type.type == Type::i1; }

// A long double is used because it holds every 64-bit integer and every double exactly.
long double number_of(ScalarType type, Bits bits) {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  if (is_float(type.type)) return to_double(type.type, bits);
  if (type.is_signed) return sign_extend(bits, bit_width(type.type));
  return type.type == Type::i1 ? Bits{bits != 0} : bits;
}

// Returns nothing if the number does not fit. A float may be rounded to another float, but any other number must come
// through unchanged.
std::optional<Bits> convert(ScalarType from, Bits bits, ScalarType to) {
  const long double number = number_of(from, bits);
  if (is_float(to.type)) {
    const Bits rounded = from_double(to.type, static_cast<double>(number));
    const long double result = number_of(to, rounded);
    const bool fits = is_float(from.type) ? std::isinf(result) == std::isinf(number) : result == number;
    return fits ? std::optional(rounded) : std::nullopt;
  }
  const long double end = std::ldexp(1.0L, static_cast<int>(bit_width(to.type)) - (to.is_signed ? 1 : 0));
  if (number != std::trunc(number) || number < (to.is_signed ? -end : 0) || number >= end) return std::nullopt;
  return number < 0 ? static_cast<Bits>(static_cast<int64_t>(number)) : static_cast<Bits>(number);
}

// Tests whether the product of the shape's last few extents is `count`. For the shape (5, 2, 3), that holds for 3, 6
// and 30.
bool has_rows_of(std::span<const uint64_t> shape, uint64_t count) {
  uint64_t product = 1;
  for (const uint64_t extent : std::views::reverse(shape)) {
    product *= extent;
    if (product == count) return true;
  }
  return false;
}

// Returns the layout that the shader declares if it has gaps or mixes types, and otherwise null.
const Record* irregular_record_of(const BindingInfo& declared) {
  if (!declared.record) return nullptr;
  return declared.element && packed(*declared.record).stride == declared.record->stride ? nullptr : &*declared.record;
}

// Tests whether the given records already have the shader's layout, with extra fields that fill its gaps.
bool covers(const Record& given, const Record& wanted) {
  std::map<uint32_t, Type> types;
  for (const auto& [type, offset] : given.scalars) types[offset] = type.type;
  return given.stride == wanted.stride && std::ranges::all_of(wanted.scalars, [&](const ScalarField& it) {
           return types.contains(it.offset) && types.at(it.offset) == it.type.type;
         });
}

// If the shader's layout is unknown, records are copied as they are. This refuses unaligned or wholly 64-bit records,
// which NumPy makes by default and which are rarely what the shader reads.
void check_could_be_a_struct(const Record& given) {
  const auto is_aligned = [&](const ScalarField& it) {
    return it.offset % byte_size(it.type.type) == 0 && given.stride % byte_size(it.type.type) == 0;
  };
  if (std::ranges::all_of(given.scalars, is_aligned) && !std::ranges::all_of(given.scalars, has_64_bits)) return;
  fail(
      "the layout of the shader's struct is not known, so its records are not converted; give them the struct's types "
      "and align=True, or save their raw bytes");
}

Array fitted_records(Array array, const Record& given, const BindingInfo& declared) {
  if (const Record* wanted = irregular_record_of(declared)) {
    if (given.scalars.size() == wanted->scalars.size()) return converted(std::move(array), *wanted);
    if (covers(given, *wanted)) return array;
    fail("its records have {} numbers, and the shader's have {}", given.scalars.size(), wanted->scalars.size());
  }
  if (!declared.element) {
    check_could_be_a_struct(given);
    return array;
  }
  Record wanted = given;
  for (ScalarField& scalar : wanted.scalars) scalar.type = *declared.element;
  return converted(std::move(array), packed(wanted));
}

}  // namespace

ScalarType element_of(const Array& array) {
  const ScalarType element = array.element.value_or(ScalarType{});
  return array.bytes.size() % byte_size(element.type) == 0 ? element : ScalarType{Type::i8};
}

Record record_of(const Array& array) { return array.record.value_or(single(element_of(array))); }

Record packed(Record record) {
  record.stride = 0;
  for (auto& [type, offset] : record.scalars)
    offset = std::exchange(record.stride, record.stride + byte_size(type.type));
  return record;
}

std::string ScalarAccessor::room_for(uint64_t count) const {
  const uint64_t records = count / record_.scalars.size();
  if (records > kMaxBufferBytes / record_.stride)
    fail("{} elements exceed the limit of {} bytes", count, kMaxBufferBytes);
  return std::string(records * record_.stride, '\0');
}

size_t ScalarAccessor::offset_of(uint64_t index) const {
  return (index / record_.scalars.size() * record_.stride) + record_.scalars[index % record_.scalars.size()].offset;
}

Bits ScalarAccessor::get(std::string_view bytes, uint64_t index) const {
  Bits bits = 0;
  std::memcpy(&bits, &bytes[offset_of(index)], byte_size(type(index).type));
  return bits;
}

void ScalarAccessor::set(std::string& bytes, uint64_t index, Bits bits) const {
  std::memcpy(&bytes[offset_of(index)], &bits, byte_size(type(index).type));
}

Array converted(Array array, const Record& wanted) {
  const ScalarAccessor from(record_of(array));
  const ScalarAccessor to(wanted);
  const uint64_t count = from.count_in(array.bytes);
  std::string bytes = to.room_for(count);
  for (uint64_t i = 0; i < count; ++i) {
    std::optional<Bits> bits = from.get(array.bytes, i);
    if (from.type(i).type != to.type(i).type) {
      if (!is_convertible(from.type(i))) {
        fail("it holds {}, but the shader declares {}", name_of(from.type(i)), name_of(to.type(i)));
      }
      bits = convert(from.type(i), *bits, to.type(i));
    }
    if (!bits) {
      fail("its number {}, at index {}, does not fit in the shader's {}",
           format_value(from.type(i), from.get(array.bytes, i)), i, name_of(to.type(i)));
    }
    to.set(bytes, i, *bits);
  }
  array.bytes = std::move(bytes);
  array.record = wanted;
  return array;
}

Array converted(Array array, ScalarType wanted) {
  if (element_of(array).type == wanted.type) return array;
  array = converted(std::move(array), single(wanted));
  return {std::move(array.bytes), wanted, std::move(array.shape)};
}

Array converted_for_shader(Array array, const BindingInfo& declared) {
  if (const std::optional<Record> given = array.record) return fitted_records(std::move(array), *given, declared);
  const Record* wanted = irregular_record_of(declared);
  const bool is_by_record = wanted != nullptr && has_rows_of(array.shape, wanted->scalars.size());
  if (declared.element) {
    return is_by_record ? converted(std::move(array), *wanted) : converted(std::move(array), *declared.element);
  }
  // If the shader mixes types, an array of one type is usually a view of the raw bytes, and is left alone. A 64-bit
  // array is more likely NumPy's default type, so it is converted unless the shader has 64-bit members too.
  if (wanted == nullptr || !is_convertible(element_of(array))) return array;
  if (element_of(array).type != Type::i1 && std::ranges::any_of(wanted->scalars, has_64_bits)) return array;
  if (!is_by_record) {
    fail("it holds {}, and the shader mixes types; save records, or rows of {} numbers", name_of(element_of(array)),
         wanted->scalars.size());
  }
  return converted(std::move(array), *wanted);
}

Array from_values(std::span<const std::string_view> values, std::vector<uint64_t> shape, const BindingInfo& declared) {
  Array array{.element = declared.element, .shape = std::move(shape)};
  if (const Record* wanted = irregular_record_of(declared)) {
    const size_t each = wanted->scalars.size();
    const bool is_list_of_records = !declared.element && array.shape.size() < 2 && values.size() % each == 0;
    if (is_list_of_records || has_rows_of(array.shape, each)) {
      array.record = *wanted;
    } else if (!declared.element) {
      fail("its members have no one type, so give {} numbers for each element, or name a type, as in values:1,2:u32",
           each);
    }
  }
  if (!array.element && !array.record) fail("its members have no one type; name one, as in values:1,2:u32");
  const ScalarAccessor scalars(record_of(array));
  array.bytes = scalars.room_for(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    try {
      scalars.set(array.bytes, i, parse_value(scalars.type(i), values[i]));
    } catch (const InputError& error) {
      throw BadValue(error.what(), values[i]);
    }
  }
  return array;
}

}  // namespace lanewise::cli
