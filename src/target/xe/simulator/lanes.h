// Moves values between a region of bytes and the lanes that operations work on.
#pragma once

#include "target/machine/simulation/floats.h"
#include "target/xe/simulator/operations.h"

namespace lanewise::xe::sim {

// The float mode bits of cr0.0.
struct FloatMode {
  uint32_t bits = 0;

  bool is_ieee() const { return !bit(bits, 0); }
  Rounding rounding() const { return static_cast<Rounding>(field(bits, 4, 2)); }
  bool keeps_subnormals(DataType type) const { return bit(bits, type == DataType::hf ? 10 : 7); }
};

// `first` is where the region starts. load_integers reads a float's bits as an unsigned integer.
void load_integers(const std::byte* first, const Region& region, Lanes<int64_t>& values);
void load_floats(const std::byte* first, const Region& region, FloatMode mode, Lanes<double>& values);
// Stores the low bits of each enabled channel's value.
void store_integers(std::byte* first, const Region& region, const Lanes<int64_t>& values, uint32_t enabled);

// These convert values to the bits that a result of this type holds, ready for `store_integers`. They round in the
// host's current mode.
void convert(Lanes<int64_t>& values, const Region& result, bool saturates, FloatMode mode);
void convert(const Lanes<double>& values, const Region& result, bool saturates, FloatMode mode, Lanes<int64_t>& bits);

// These interpret the low bits as a value of the given type.
int64_t integer_value(int64_t bits, DataType type);
double float_value(int64_t bits, DataType type);

}  // namespace lanewise::xe::sim
