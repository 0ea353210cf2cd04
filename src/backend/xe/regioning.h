// Makes any draft into instructions that the chip can run. The README lists the steps.
#pragma once

#include "backend/xe/constant_pool.h"

namespace lanewise::xe {

// Where chips differ. What holds on every Xe is in the steps themselves.
struct RegionRules {
  uint32_t largest_type = 4;  // in bytes
  bool has_indirect_floats = true;
  // Each source of a float result, but for a scalar, must have the result's stride in bytes and its place in a
  // register.
  bool floats_stay_in_place = false;
};
RegionRules rules_of(Chip chip);

void legalize_regions(Selected& selected, const RegionRules& rules);

class Regioning {
 public:
  Regioning(Selected& selected, const RegionRules& rules) : selected_(selected), rules_(rules), constants_(selected) {}

  void run(BlockIndex block);

 private:
  void legalize(Draft draft);

  // A step may amend the draft, or put others before it. It returns whether it has replaced it.
  bool split_execution_type(Draft& draft);
  bool expand_shuffle(Draft& draft);
  bool expand_high_product(Draft& draft);
  bool expand_product(Draft& draft);
  bool place_immediates(Draft& draft);
  bool separate_conversions(Draft& draft);
  bool place_result(Draft& draft);
  bool place_sources(Draft& draft);
  bool split_width(Draft& draft);

  // For the draft's channels, this many bytes apart and from this byte of a register on.
  View temp_for(const Draft& draft, DataType type, uint32_t byte_stride, uint32_t offset = 0);
  // Runs for the draft's channels, whatever its predicate.
  void emit_like(const Draft& draft, Opcode opcode, View result, std::initializer_list<View> sources);
  View copy_source(const Draft& draft, View source, DataType type, uint32_t byte_stride, uint32_t offset = 0);
  // From what the draft wrote in place of `result`.
  void copy_result(const Draft& draft, View result, View written);
  void compute_elsewhere(Draft draft, DataType type, uint32_t byte_stride);

  Selected& selected_;
  const RegionRules& rules_;
  ConstantPool constants_;
  BlockIndex block_ = 0;
};

// Swaps the last two sources, if that can leave the result as it is.
bool commute(Draft& draft);
// The same work for `size` of its channels.
Draft channels_of(Draft draft, uint32_t first, uint32_t size);

}  // namespace lanewise::xe
