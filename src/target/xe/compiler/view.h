#pragma once

#include "support/bits.h"
#include "target/machine/program.h"
#include "target/xe/isa/instruction.h"

namespace lanewise::xe {

using machine::Bank;
using machine::BlockIndex;
using machine::Temp;

inline constexpr Temp kNoTemp = ~Temp{0};

// An operand before allocation: evenly spaced elements of a temporary or of a fixed register, or an immediate.
//
// An immediate that has a temporary stands for the address of that temporary's byte `offset`. An indirect view reads
// somewhere in its temporary, through one address if its stride is 0, and otherwise through one for each channel. Its
// `bits` say which word of a0 holds the first address, and its offset is added to each address.
struct View {
  uint64_t bits = 0;
  Temp temp = kNoTemp;
  uint16_t offset = 0;  // in bytes
  File file = File::null;
  DataType type = DataType::ud;
  uint8_t stride = 0;      // in elements
  bool is_vector = false;  // its temporary is in the vector bank
  bool is_negated = false;
  bool is_absolute = false;

  static View immediate(uint64_t bits, DataType type = DataType::ud) {
    return {.bits = bits & low_bits(8 * size_of(type)), .file = File::immediate, .type = type};
  }
  static View fixed(File file, uint32_t byte, DataType type = DataType::ud, uint8_t stride = 0) {
    return {.offset = static_cast<uint16_t>(byte), .file = file, .type = type, .stride = stride};
  }
  // Returns a view of one dword of r0, the thread's header.
  static View header(uint32_t dword) { return fixed(File::general, 4 * dword); }

  bool operator==(const View&) const = default;

  bool is_null() const { return file == File::null; }
  bool is_immediate() const { return file == File::immediate; }
  bool is_constant() const { return is_immediate() && temp == kNoTemp; }
  bool is(uint64_t constant) const { return is_constant() && bits == constant; }
  bool is_uniform() const { return stride == 0; }
  bool has_modifiers() const { return is_negated || is_absolute; }
  uint32_t size() const { return size_of(type); }
  uint32_t byte_stride() const { return stride * size(); }

  // Returns the value of a constant integer, extended as its type says.
  int64_t number() const {
    return is_signed_integer(type) ? sign_extend(bits, 8 * size()) : static_cast<int64_t>(bits);
  }
  bool fits_signed_word() const { return as(DataType::d).number() == as(DataType::w).number(); }

  // Narrows a constant dword to a word, if the word extends back to the same bits. Any other view is returned as it is.
  View narrowest() const {
    if (!is_constant() || size() != 4) return *this;
    if (bits <= low_bits(16)) return as(DataType::uw);
    return fits_signed_word() ? as(DataType::w) : *this;
  }

  // Reinterprets the same bytes as another type of their size, or takes the given part of each element as a smaller
  // type.
  View as(DataType other, uint32_t part = 0) const {
    if (is_constant()) return immediate(bits >> (8 * size_of(other) * part), other);
    View view = *this;
    view.type = other;
    view.offset += part * size_of(other);
    if (file != File::indirect) view.stride = static_cast<uint8_t>(byte_stride() / size_of(other));
    return view;
  }
  View as_unsigned() const { return as(unsigned_type(size())); }

  // Returns a view that starts at `element` and takes every `step`th. A step of 0 gives that one element to all
  // channels.
  View from(uint32_t element, uint32_t step = 1) const {
    View view = *this;
    if (file == File::indirect) view.bits += uint64_t{element} * stride;
    if (file != File::indirect && file != File::null) view.offset += element * byte_stride();
    view.stride *= step;
    return view;
  }

  View negated() const {
    if (is_constant()) return immediate(is_float(type) ? bits ^ sign() : -bits, type);
    View view = *this;
    view.is_negated = !is_negated;
    return view;
  }
  // The result is only for a logical operation, where the negation modifier inverts the bits.
  View inverted() const { return is_constant() ? immediate(~bits, type) : negated(); }
  View with_modifiers_of(const View& other) const {
    View view = *this;
    view.is_negated = other.is_negated;
    view.is_absolute = other.is_absolute;
    return view;
  }
  View bare() const { return with_modifiers_of({}); }
  uint64_t sign() const { return uint64_t{1} << ((8 * size()) - 1); }
};

// The two halves of a 64-bit value. A smaller value has only `low`.
struct Words {
  View low;
  View high;
};

}  // namespace lanewise::xe
