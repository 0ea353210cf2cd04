// Instruction selection. The select_*.cpp files each handle one family of operations.
#pragma once

#include "analysis/patterns.h"
#include "target/machine/compiler/lowered_kernel.h"
#include "target/rdna/compiler/emitter.h"
#include "target/rdna/isa/binary.h"

namespace lanewise::rdna {

using machine::Operation;

// The state of instruction selection for one kernel.
//
// An i1 is always a lane mask, whose bits for inactive lanes mean nothing. Any other value is in scalar registers if it
// was computed from scalars by an instruction that the scalar unit has. The bits above a narrow value hold garbage.
class Selection : public machine::LoweredKernel {
 public:
  Selection(const Module& for_module, const VariableLayout& with_layout, Selected& into, Binary& about);

  const std::vector<uint32_t> anchors;
  Selected& selected;
  Binary& binary;
  Emitter out;

  Words operator[](Value value);
  Virtual word(Value value) { return (*this)[value][0]; }
  void define(Value value, const Words& words) { values_[value] = {words, out.block()}; }
  // A value from the current block was computed with the same lanes active as now.
  bool is_from_this_block(Value value) const { return values_[value].block == out.block(); }

  // These are fetched once, at the kernel's start.
  Virtual argument(uint32_t offset);
  Words arguments_address() const { return arguments_address_; }
  Words constants_address();
  Virtual aperture(Space space);
  Virtual workgroup_id(uint32_t axis) const { return workgroup_ids_[axis]; }
  Virtual local_index() const { return local_index_; }

  uint32_t push_constants_offset() const;
  void note_argument_use(uint32_t end) { binary.argument_bytes = std::max(binary.argument_bytes, end); }

 private:
  // Holds the machine operands that stand for an IR value, and the block that defines them.
  struct Definition {
    Words words;
    BlockIndex block = 0;
  };

  void start();
  Words address_of(uint32_t variable);

  ValueMap<Definition> values_;
  Words arguments_address_;
  std::optional<Words> constants_address_;
  std::map<uint32_t, Virtual> arguments_;
  std::map<Space, Virtual> apertures_;
  std::array<Virtual, 3> workgroup_ids_;
  Virtual local_index_;
};

// Translates the module's entry function to machine SSA, and fills in the fields of `binary` that describe the kernel's
// inputs.
Selected select_instructions(const Module& module, const VariableLayout& layout, Binary& binary);

void select_control_flow(Selection& s);
// Handles any operation but a construct or a terminator.
void select_operation(Selection& s, const Operation& operation);

Words select_integer(Selection& s, const Operation& operation);
// Lists the dot products that the chip has an instruction for. Only those may reach select_dot_product().
std::vector<Op> dot_products_of(Chip chip);
Virtual select_dot_product(Selection& s, const Operation& dot);
Words select_float(Selection& s, const Operation& operation);
Virtual select_boolean(Selection& s, const Operation& operation);
Words select_choice(Selection& s, const Operation& operation);
Words select_across_lanes(Selection& s, const Operation& operation);
Words select_resource(Selection& s, const Operation& operation);
void select_access(Selection& s, const Operation& operation);
void select_synchronization(Selection& s, const Operation& operation);
// These emit the fences that an atomic access needs: `release` before it, and `acquire` after it.
void release(Selection& s, const Attributes& attributes);
void acquire(Selection& s, const Attributes& attributes);

// These two use the scalar unit if both operands are scalar.
Virtual emit_word(Emitter& out, Op op, Virtual a, Virtual b);
Words emit_sum(Emitter& out, Op op, const Words& a, const Words& b);

Words emit_float(Selection& s, Opcode opcode, std::initializer_list<FloatSource> sources);

// A boolean, or its negation.
struct Condition {
  Value value;
  bool is_inverted = false;
};
Condition condition_of(const Selection& s, Value value);
// Sets SCC to a uniform boolean. The next instruction must be the one that reads SCC.
void set_scc(Selection& s, Value boolean);
// Returns the boolean's lane mask with the bits of inactive lanes cleared.
Virtual active_lanes_where(Selection& s, Value boolean);

}  // namespace lanewise::rdna
