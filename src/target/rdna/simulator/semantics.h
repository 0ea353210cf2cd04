// The table of what each opcode does. Each family of instructions has a file that fills in its rows.
#pragma once

#include <initializer_list>
#include <string_view>

#include "target/machine/simulation/atomics.h"
#include "target/rdna/simulator/step.h"

namespace lanewise::rdna::sim {

class Wave;
struct Pass;
struct Scalars;

// Names the type of one lane's operand or result.
enum class Scalar : uint8_t { none, flag, i16, i32, i64, f16, f32, f64 };

// Says whether an operation flushes denormal floats, or leaves that to the MODE register.
enum class Denormals : uint8_t { by_mode, flushed, inputs_kept };

// A function of each lane's own sources. `lanes.h` makes these from lambdas.
struct VectorOperation {
  void (*compute)(Pass&) = nullptr;
  std::array<Scalar, 4> sources{};
  Scalar result = Scalar::none;
  Denormals denormals = Denormals::by_mode;
  bool applies_modifiers = false;  // the operation itself interprets neg, abs and op_sel
};

// Describes what a load, store or atomic opcode does to each lane's data.
struct MemoryOperation {
  enum class Half : uint8_t { neither, low, high };

  uint32_t bytes = 0;  // the size for each lane, and for each offset of a paired access
  bool is_signed = false;
  Half half = Half::neither;  // the half of the register that a d16 form uses
  uint32_t pair_stride = 0;   // the unit of a paired DS access's offsets
  atomics::AtomicOperation atomic;
  bool is_float = false;

  bool compares() const { return atomic.operands == 2; }
};

// The possible outcomes of comparing two values. A comparison opcode is described by the mask of those that make it
// true.
enum Outcome : uint8_t { less = 1, equal = 2, greater = 4, unordered = 8 };

// Says how the simulator executes one opcode.
struct Semantics {
  void (*execute)(Wave&, const Step&) = nullptr;
  // These are the parameters of `execute`, where one function serves a whole family of opcodes.
  uint64_t (*scalar)(Scalars&) = nullptr;
  VectorOperation vector;
  MemoryOperation memory;
  uint8_t outcomes = 0;
};

class SemanticsTable {
 public:
  struct Row {
    Opcode opcode;
    Semantics semantics;
  };

  Semantics& operator[](Opcode opcode) { return rows_[static_cast<size_t>(opcode)]; }
  void add(std::initializer_list<Row> rows) {
    for (const Row& row : rows) (*this)[row.opcode] = row.semantics;
  }
  // Calls `visit` with every opcode and its name, for the families whose semantics can be read from their names.
  template <class Visit>
  void for_each_name(Visit visit) {
    for (size_t i = 0; i < kOpcodeCount; ++i) {
      const auto opcode = static_cast<Opcode>(i);
      visit(opcode, name_of(opcode, Chip::gfx1030));
    }
  }

 private:
  std::array<Semantics, kOpcodeCount> rows_{};
};

void add_scalar_alu(SemanticsTable& table);
void add_control(SemanticsTable& table);
void add_integers(SemanticsTable& table);
void add_floats(SemanticsTable& table);
void add_conversions(SemanticsTable& table);
void add_division(SemanticsTable& table);
void add_comparisons(SemanticsTable& table);
void add_packed(SemanticsTable& table);  // must run after the 16-bit operations have been added, since it reuses them
void add_cross_lane(SemanticsTable& table);
void add_memory(SemanticsTable& table);

const Semantics& semantics_of(Opcode opcode);

}  // namespace lanewise::rdna::sim
