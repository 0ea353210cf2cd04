// A buffer's contents, as the command line reads, makes and writes them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/data/values.h"
#include "ir/reflection.h"
#include "support/error.h"
#include "support/text.h"

namespace lanewise::cli {

struct Array {
  // A named part of one of NumPy's records, with as many scalars as its shape says.
  struct Field {
    std::string name;
    std::vector<uint64_t> shape;
  };

  std::string bytes;
  std::optional<ScalarType> element;
  std::vector<uint64_t> shape;   // empty if flat; with fields, it counts records
  std::optional<Record> record;  // where the scalars are, unless they have one type and lie side by side
  std::vector<Field> fields;
};

// An array of no known type counts as u32, or as u8 if its size calls for that.
ScalarType element_of(const Array& array);
// Its record, or else one of a single scalar.
Record record_of(const Array& array);
// The same scalars, with no gaps.
Record packed(Record record);

// By their index among all the scalars of an array.
class Scalars {
 public:
  explicit Scalars(Record record) : record_(std::move(record)) {}

  uint64_t count_in(std::string_view bytes) const { return bytes.size() / record_.stride * record_.scalars.size(); }
  // Zeros for this many. It fails if they would exceed a buffer's limit.
  std::string room_for(uint64_t count) const;
  ScalarType type(uint64_t index) const { return record_.scalars[index % record_.scalars.size()].type; }
  Bits get(std::string_view bytes, uint64_t index) const;
  void set(std::string& bytes, uint64_t index, Bits bits) const;

 private:
  size_t offset_of(uint64_t index) const;

  Record record_;
};

// These convert a number of 64 bits or a bool to the type wanted, if it fits. Other numbers must have that type
// already.
Array converted(Array array, const Record& wanted);
Array converted(Array array, ScalarType wanted);
// To the types and the layout that the shader declares.
Array fitted(Array array, const BindingInfo& declared);

// It points into the text that was given, so that the caller can name the place.
struct BadValue : InputError {
  BadValue(const std::string& message, std::string_view its_text) : InputError(message), text(its_text) {}
  std::string_view text;
};

// Numbers as text, which have that shape.
Array from_values(std::span<const std::string_view> values, std::vector<uint64_t> shape, const BindingInfo& declared);

}  // namespace lanewise::cli
