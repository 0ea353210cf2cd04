// Defines the form that a kernel has from instruction selection until register allocation. ../README.md explains
// drafts, bundles, and the two banks of registers: scalars and vectors.
#pragma once

#include <string>

#include "target/xe/compiler/view.h"

namespace lanewise::xe {

// A draft is a selected instruction whose operands are views (see view.h). It need not be one that the chip can run
// until legalize_regions() has rewritten it.
struct Draft {
  enum class Kind : uint8_t {
    native,
    constant,      // fills a vector with a constant; the spiller can rematerialise it
    order,         // emits no code, but no memory access moves past it
    shuffle,       // reads the element of the first source that the second names, modulo the thread's width
    high_product,  // the high half of the product of two dwords
  };

  Kind kind = Kind::native;
  Opcode opcode = Opcode::mov;
  uint8_t function = 0;
  Control control;
  uint32_t send = 0;  // an index into Selected::sends
  View result;
  std::array<View, 3> sources{};

  bool is(Opcode wanted) const { return kind == Kind::native && opcode == wanted; }
  bool is_ternary() const { return kind == Kind::native && info(opcode).form == Form::ternary; }
  bool reads_flag() const { return control.predicate != Predicate::none; }
  bool writes_flag() const { return control.condition != Condition::none && opcode != Opcode::sel; }
  size_t source_count() const;
  // Returns the alignment, in bytes, that a result of one element needs.
  uint32_t result_alignment() const;
  // Returns the widest of the sources' types, where a float outranks an integer and a byte counts as a word.
  DataType execution_type() const;

  // Makes the draft record in a flag which channels meet the condition.
  Draft& set_flag(uint8_t flag, Condition condition) {
    control.flag = flag;
    control.condition = condition;
    return *this;
  }
  // Makes the draft run for the active lanes among the `count` that start at `first`.
  void run_for_lanes(uint32_t first, uint32_t count) {
    control = {.size = static_cast<uint8_t>(count), .first_channel = static_cast<uint8_t>(first)};
  }
};

inline constexpr uint32_t kDwordsInRegister = kRegisterBytes / 4;

// A ternary instruction's result is aligned to this many bytes, because its encoding lacks the offset's lower bits.
inline constexpr uint32_t kTernaryAlignment = 8;

// A vector of more lanes than this has its second half elsewhere in the register file. That is because no message
// carries more lanes, and the results of one message must be in neighbouring registers.
inline constexpr uint32_t kLanesSideBySide = 16;

// These are the bits of `reads` and `writes` in machine::Effects.
inline constexpr uint8_t kGlobalMemory = 1;
inline constexpr uint8_t kSharedMemory = 2;
inline constexpr uint8_t kScratchMemory = 4;
inline constexpr uint8_t kAllMemory = 7;
inline constexpr uint8_t kFlags = 8;
inline constexpr uint8_t kRewrittenScalars = 16;

// Holds what a draft of a `send` instruction needs besides its operands.
struct Send {
  Message message;
  machine::Effects effects;
  // A message may move several temporaries. The draft's result and data views name the first, and these list the rest.
  std::vector<Temp> more_results;
  std::vector<Temp> more_data;
};

// Names a flag register, or its inverse, as the condition of an instruction.
struct Flag {
  uint8_t number = 0;
  bool is_inverted = false;

  Flag operator!() const { return {number, !is_inverted}; }
  void predicate(Control& control) const {
    control.predicate = Predicate::normal;
    control.flag = number;
    control.is_inverted = is_inverted;
  }
};

// Holds one block's selected instructions before they are bundled.
struct DraftBlock {
  std::vector<Draft> drafts;
  Flag exit;                     // if there are two logical successors, selects the lanes that go to the second
  BlockIndex last_inside = 0;    // the last block of its region; it dominates every block up to that one
  BlockIndex outside_loops = 0;  // the block before the outermost loop around it, or itself if it is in no loop
};

// Holds the output of instruction selection, on which the later steps of the Xe back end work.
struct Selected {
  Gpu gpu;
  machine::Program program;
  std::vector<DraftBlock> blocks;
  std::vector<Send> sends;
  // This holds each bundle's drafts, and is indexed by the bundle's `detail`. After bundling, a view's `temp` is an
  // index into the bundle's operands, with the results first.
  std::vector<std::span<const Draft>> bundles;

  // Makes a temporary that has a dword for each lane.
  View vector(DataType type);
  View scalar(DataType type, uint32_t alignment = 4);
  // Makes a temporary of whole registers in the scalar bank, with room for `count` elements.
  View array(DataType type, uint32_t count, uint32_t stride = 1);
  // Makes a scalar if the value is uniform. Otherwise it makes a vector, or an array if the type is too wide for one.
  View temp(DataType type, bool is_uniform);
  View view_of(Temp temp, DataType type = DataType::ud) const;
  uint32_t bytes_of(Temp temp) const;
};

std::string print(const Draft& draft);
// Lists the drafts, or the bundles once they have been made.
std::string print(const Selected& selected);

}  // namespace lanewise::xe
