// An Array holds a buffer's contents, with their type and shape, as the command line reads, generates and writes them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/data/values.h"
#include "ir/reflection.h"
#include "support/error.h"
#include "support/text.h"

namespace lanewise::cli {

// Holds the data of a buffer or an image on the command line, with its element type and shape.
struct Array {
  // A field is a named part of a NumPy record. Its shape says how many scalars it has.
  struct Field {
    std::string name;
    std::vector<uint64_t> shape;
  };

  std::string bytes;
  std::optional<ScalarType> element;
  // The shape is empty for a flat array. If the array has fields, the shape counts records and not scalars.
  std::vector<uint64_t> shape;
  // This gives the scalars' types and offsets. It is not needed if they have one type and no gaps.
  std::optional<Record> record;
  std::vector<Field> fields;
};

// Returns the type of the array's elements, which is u32 if no type is known. If the bytes do not divide into whole
// elements of that type, it returns u8.
ScalarType element_of(const Array& array);
// Returns the layout of one item of the array, which is a single scalar if the array has no records.
Record record_of(const Array& array);
// Returns a record with the same scalars and no gaps between them.
Record packed(Record record);

// Reads and writes an array's scalars by one running index, hiding the records and their gaps.
class ScalarAccessor {
 public:
  explicit ScalarAccessor(Record record) : record_(std::move(record)) {}

  uint64_t count_in(std::string_view bytes) const { return bytes.size() / record_.stride * record_.scalars.size(); }
  // Returns zeroed bytes for `count` scalars. Fails if they would exceed the limit on a buffer's size.
  std::string room_for(uint64_t count) const;
  ScalarType type(uint64_t index) const { return record_.scalars[index % record_.scalars.size()].type; }
  Bits get(std::string_view bytes, uint64_t index) const;
  void set(std::string& bytes, uint64_t index, Bits bits) const;

 private:
  size_t offset_of(uint64_t index) const;

  Record record_;
};

// These convert 64-bit numbers and bools to the wanted type, and fail if one does not fit. Other numbers must have that
// type already.
Array converted(Array array, const Record& wanted);
Array converted(Array array, ScalarType wanted);
// Converts an array to the types and the layout that the shader declares.
Array converted_for_shader(Array array, const BindingInfo& declared);

// This error points to the bad value within the text that was given, so that the caller can name its line.
struct BadValue : InputError {
  BadValue(const std::string& message, std::string_view its_text) : InputError(message), text(its_text) {}
  std::string_view text;
};

// Parses a list of numbers into an array of the given shape, with the types that the shader declares.
Array from_values(std::span<const std::string_view> values, std::vector<uint64_t> shape, const BindingInfo& declared);

}  // namespace lanewise::cli
