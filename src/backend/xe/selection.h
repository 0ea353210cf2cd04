// Instruction selection. The select_*.cpp files each handle one family of operations.
#pragma once

#include <map>

#include "analysis/ranges.h"
#include "analysis/uniformity.h"
#include "analysis/uses.h"
#include "backend/xe/flags.h"
#include "backend/xe/inputs.h"
#include "ir/module.h"

namespace lanewise::xe {

using Operation = lanewise::Instruction;

// Of a 64-bit value. A smaller one has only the low word.
struct Words {
  View low;
  View high;
};

// To one kind of memory, without the loads of what never changes.
struct Accesses {
  Region span;  // from the first to the last
  bool has_writes = false;
};
Accesses accesses_to(const Module& module, bool is_shared);

// A value is a view, so many operations need no code. An integer's view may be of a smaller type, which extends to it,
// or of a larger one, with garbage above. A constant i32 is always a whole dword, as negating it keeps its type. A
// float's view may have modifiers, and a truth's may be inverted.
class Selection {
 public:
  Selection(const Module& for_module, const VariableLayout& with_layout, Selected& into, Binary& about,
            bool with_scalars);

  const Module& module;
  const Function& function;
  const VariableLayout& layout;
  const Uniformity uniformity;
  const Ranges ranges;
  const Uses uses;
  const Accesses shared_accesses;
  const Accesses global_accesses;
  // Scalars cannot be spilled. If there would be too many, every value goes to a vector as soon as it is defined.
  const bool keeps_scalars;
  Selected& selected;
  Emitter out;
  Flags flags;
  Inputs inputs;
  bool are_all_lanes_active;
  std::map<BlockIndex, View> active_lanes;  // the masks that have been worked out

  Words words(Value value);
  View operator[](Value value) { return words(value).low; }
  void define(Value value, Words words);
  void define(Value value, View view) { define(value, {view, {}}); }
  bool is_defined(Value value) const { return !values_[value].low.is_null(); }

  // Whether its mask is 0 or all ones.
  bool is_scalar_truth(Value truth) const { return function.constant(truth) || is_scalar_truth_[truth]; }
  void note_scalar_truth(Value truth) { is_scalar_truth_[truth] = keeps_scalars; }

  // The `op` that gives this value, if it has no other use.
  const Operation* absorbable(Value value, Op op) const;

 private:
  ValueMap<Words> values_;
  ValueMap<bool> is_scalar_truth_;
};

DataType data_type(Type type);

// Fills in what `binary` says about the kernel's inputs.
Selected select_instructions(const Module& module, const VariableLayout& layout, Binary& binary, bool keeps_scalars);

void select_control_flow(Selection& s);
// Anything but a construct or a terminator.
void select_operation(Selection& s, const Operation& operation);

View select_integer(Selection& s, const Operation& operation);
View select_float(Selection& s, const Operation& operation);
void select_truth(Selection& s, const Operation& operation);
Words select_choice(Selection& s, const Operation& operation);
Words select_across_lanes(Selection& s, const Operation& operation);
View select_combination(Selection& s, const Operation& operation);
Words select_resource(Selection& s, const Operation& operation);
void select_access(Selection& s, const Operation& operation);
void select_synchronization(Selection& s, const Operation& operation);
// The fences that an atomic access needs before it, and after.
void release(Selection& s, const Operation& access);
void acquire(Selection& s, const Operation& access);

// An i32 as a source whose number is its value, read as signed or as unsigned.
View signed_source(Selection& s, Value value);
View unsigned_source(Selection& s, Value value);
// value + constant, into `result` if that is given.
View emit_offset(Selection& s, Value value, uint32_t constant, View result = {});

// Pairs of words to 64-bit elements side by side, and back.
View pack(Selection& s, const Words& words);
Words unpack(Selection& s, View packed);

Flag flag_of(Selection& s, Value truth);
// 1 or 0.
View number_of_truth(Selection& s, View truth);
View emit_comparison(Selection& s, Condition condition, View a, View b);
View active_lanes(Selection& s);
View broadcast_first(Selection& s, View value);

}  // namespace lanewise::xe
