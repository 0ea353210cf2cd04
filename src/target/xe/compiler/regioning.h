// Regioning turns any draft (see selected.h) into instructions whose regions and types the chip can run. The README
// lists the steps.
#pragma once

#include "target/xe/compiler/constant_pool.h"

namespace lanewise::xe {

// The rules that differ between chips. Those that hold on every Xe are written into the steps themselves.
struct RegionRules {
  bool has_indirect_floats = true;
  // If set, each non-scalar source of an instruction with a float result must have the result's stride in bytes, and
  // its offset within a register.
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

  // A step may amend the draft, or emit others before it. It returns true if it has replaced the draft.
  bool split_execution_type(Draft& draft);
  bool expand_shuffle(Draft& draft);
  bool expand_high_product(Draft& draft);
  bool expand_product(Draft& draft);
  bool place_immediates(Draft& draft);
  bool separate_conversions(Draft& draft);
  bool place_result(Draft& draft);
  bool place_sources(Draft& draft);
  bool split_width(Draft& draft);

  // Makes a temporary with an element for each of the draft's channels. They are `byte_stride` apart, and start
  // `offset` bytes into a register.
  View temp_for(const Draft& draft, DataType type, uint32_t byte_stride, uint32_t offset = 0);
  // Emits an instruction that runs for the same channels as the draft, but without its predicate.
  void emit_like(const Draft& draft, Opcode opcode, View result, std::initializer_list<View> sources);
  View copy_source(const Draft& draft, View source, DataType type, uint32_t byte_stride, uint32_t offset = 0);
  // Copies to `result` from `written`, the temporary that the draft wrote instead.
  void copy_result(const Draft& draft, View result, View written);
  void compute_elsewhere(Draft draft, DataType type, uint32_t byte_stride);

  Selected& selected_;
  const RegionRules& rules_;
  ConstantPool constants_;
  BlockIndex block_ = 0;
};

// Swaps the last two sources if the draft can still compute the same result, and returns whether it did.
bool commute(Draft& draft);
// Narrows a draft to `size` of its channels, starting at `first`.
Draft channels_of(Draft draft, uint32_t first, uint32_t size);

}  // namespace lanewise::xe
