// Instruction selection. The select_*.cpp files each handle one family of operations.
#pragma once

#include <map>

#include "target/machine/compiler/lowered_kernel.h"
#include "target/xe/compiler/flags.h"
#include "target/xe/compiler/inputs.h"

namespace lanewise::xe {

using machine::Operation;

// Summarises a kernel's accesses to one kind of memory, leaving out loads of data that never changes.
struct Accesses {
  Region span;  // from the first access to the last
  bool has_writes = false;
};
Accesses accesses_to(const machine::LoweredKernel& kernel, bool is_shared);

// The state of instruction selection for one kernel.
//
// Each value is held as a view (see view.h), so many operations need no code. An integer's view may be of a smaller
// type, which extends to the value, or of a larger one, with garbage in the upper bits. A constant i32 is always a
// whole dword, as negating it keeps its type. A float's view may have modifiers, and a boolean's may be inverted.
class Selection : public machine::LoweredKernel {
 public:
  Selection(const Module& for_module, const VariableLayout& with_layout, Selected& into, Binary& about,
            bool with_scalars);

  const Accesses shared_accesses;
  const Accesses global_accesses;
  // Scalars cannot be spilled. If there would be too many, selection runs again with this false, and every value goes
  // to a vector as soon as it is defined.
  const bool keeps_scalars;
  Selected& selected;
  Emitter out;
  Flags flags;
  Inputs inputs;
  bool are_all_lanes_active;
  std::map<BlockIndex, View> active_lanes;  // the mask of active lanes, for each block that has computed it

  Words words(Value value);
  View operator[](Value value) { return words(value).low; }
  void define(Value value, Words words);
  void define(Value value, View view) { define(value, {view, {}}); }
  bool is_defined(Value value) const { return !values_[value].low.is_null(); }

  // Tells whether the boolean's lane mask is known to be 0 or all ones.
  bool is_scalar_boolean(Value boolean) const { return function.constant(boolean) || is_scalar_boolean_[boolean]; }
  void note_scalar_boolean(Value boolean) { is_scalar_boolean_[boolean] = keeps_scalars; }

  // Returns the instruction that computes the value if its user can absorb it: it must be an `op` with only one use,
  // and have the same parent construct as that use.
  const Operation* absorbable(Value value, Op op) const;

 private:
  ValueMap<Words> values_;
  ValueMap<bool> is_scalar_boolean_;
};

DataType data_type(Type type);

// Selects instructions for the whole kernel, and fills in the fields of `binary` that describe the kernel's inputs.
Selected select_instructions(const Module& module, const VariableLayout& layout, Binary& binary, bool keeps_scalars);

void select_control_flow(Selection& s);
// Handles any operation but a construct or a terminator.
void select_operation(Selection& s, const Operation& operation);

View select_integer(Selection& s, const Operation& operation);
View select_float(Selection& s, const Operation& operation);
void select_boolean(Selection& s, const Operation& operation);
Words select_choice(Selection& s, const Operation& operation);
Words select_across_lanes(Selection& s, const Operation& operation);
View select_combination(Selection& s, const Operation& operation);
Words select_resource(Selection& s, const Operation& operation);
void select_access(Selection& s, const Operation& operation);
void select_synchronization(Selection& s, const Operation& operation);
// These emit the fences that an atomic access needs: `release` before it, and `acquire` after it.
void release(Selection& s, const Operation& access);
void acquire(Selection& s, const Operation& access);

// These return a view of an i32 whose type makes the hardware read the value as signed, or as unsigned.
View signed_source(Selection& s, Value value);
View unsigned_source(Selection& s, Value value);
// Computes value + constant, into `result` if that is given.
View emit_offset(Selection& s, Value value, uint32_t constant, View result = {});

// `pack` interleaves the low and high words into 64-bit elements, and `unpack` separates them again.
View pack(Selection& s, const Words& words);
Words unpack(Selection& s, View packed);

Flag flag_of(Selection& s, Value boolean);
// Converts a boolean to the integer 1 or 0.
View number_of_boolean(Selection& s, View boolean);
View emit_comparison(Selection& s, Condition condition, View a, View b);
View active_lanes(Selection& s);
View broadcast_first(Selection& s, View value);

}  // namespace lanewise::xe
