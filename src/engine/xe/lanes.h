// Moves values between a region of bytes and the lanes that operations work on.
#pragma once

#include "engine/simulation/floats.h"
#include "engine/xe/operations.h"

namespace lanewise::xe::sim {

// From cr0.0.
struct FloatMode {
  uint32_t bits = 0;

  bool is_ieee() const { return !bit(bits, 0); }
  Rounding rounding() const { return static_cast<Rounding>(field(bits, 4, 2)); }
  bool keeps_subnormals(DataType type) const { return bit(bits, type == DataType::hf ? 10 : 7); }
};

// A float's bits come as an unsigned integer. `first` is where the region starts.
void load_integers(const std::byte* first, const Region& region, Lanes<int64_t>& values);
void load_floats(const std::byte* first, const Region& region, FloatMode mode, Lanes<double>& values);
// Keeps the low bits of each.
void store_integers(std::byte* first, const Region& region, const Lanes<int64_t>& values, uint32_t enabled);

// These give what a result of this type holds, as `store_integers` takes it. They round as the host does.
void convert(Lanes<int64_t>& values, const Region& result, bool saturates, FloatMode mode);
void convert(const Lanes<double>& values, const Region& result, bool saturates, FloatMode mode, Lanes<int64_t>& bits);

// What the low bits mean in this type.
int64_t integer_value(int64_t bits, DataType type);
double float_value(int64_t bits, DataType type);

}  // namespace lanewise::xe::sim
