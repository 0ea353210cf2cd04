// A kernel from selection to allocation. The README explains drafts, bundles and the two banks.
#pragma once

#include <string>

#include "backend/xe/view.h"

namespace lanewise::xe {

// An instruction on views. Until regioning it need not be one that the chip can run.
struct Draft {
  enum class Kind : uint8_t {
    native,
    constant,      // fills a vector; the spiller can make it again
    order,         // no code, but no access moves past it
    shuffle,       // the element of the first source that the second names, modulo the thread's width
    high_product,  // of two dwords
  };

  Kind kind = Kind::native;
  Opcode opcode = Opcode::mov;
  uint8_t function = 0;
  Control control;
  uint32_t send = 0;  // in Selected::sends
  View result;
  std::array<View, 3> sources{};

  bool is(Opcode wanted) const { return kind == Kind::native && opcode == wanted; }
  bool is_ternary() const { return kind == Kind::native && info(opcode).form == Form::ternary; }
  bool reads_flag() const { return control.predicate != Predicate::none; }
  bool writes_flag() const { return control.condition != Condition::none && opcode != Opcode::sel; }
  size_t source_count() const;
  // In bytes, for a result of one element.
  uint32_t result_alignment() const;
  // The widest of the sources' types, where a float outranks an integer and a byte counts as a word.
  DataType execution_type() const;
};

inline constexpr uint32_t kDwordsInRegister = kRegisterBytes / 4;

// In bytes. The encoding of a ternary instruction's result has no lower bits.
inline constexpr uint32_t kTernaryAlignment = 8;

// A vector of more lanes than this has its second half elsewhere in the file. No message carries more, and the results
// of one must be neighbours.
inline constexpr uint32_t kLanesSideBySide = 16;

// Bits of machine::Effects.
inline constexpr uint8_t kGlobalMemory = 1;
inline constexpr uint8_t kSharedMemory = 2;
inline constexpr uint8_t kScratchMemory = 4;
inline constexpr uint8_t kAllMemory = 7;
inline constexpr uint8_t kFlags = 8;
inline constexpr uint8_t kRewrittenScalars = 16;

struct Send {
  Message message;
  machine::Effects effects;
  // The vectors that follow the one which the result's view names, and the one which the data's does.
  std::vector<Temp> more_results;
  std::vector<Temp> more_data;
};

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

struct DraftBlock {
  std::vector<Draft> drafts;
  Flag exit;                     // of two logical successors: the lanes that go to the second
  BlockIndex last_inside = 0;    // the last block of its region, so that it dominates all up to there
  BlockIndex outside_loops = 0;  // itself, or the block before the outermost loop round it
};

struct Selected {
  Gpu gpu;
  machine::Program program;
  std::vector<DraftBlock> blocks;
  std::vector<Send> sends;
  // By a bundle's `detail`: where its drafts are in its block. Their temporaries are then places among its operands,
  // results first.
  std::vector<std::span<const Draft>> bundles;

  // A dword for each lane.
  View vector(DataType type);
  View scalar(DataType type, uint32_t alignment = 4);
  // Whole registers in the scalar bank, which hold this many elements.
  View array(DataType type, uint32_t count, uint32_t stride = 1);
  // A scalar, or else a vector; or an array, for a type that is too wide for that.
  View temp(DataType type, bool is_uniform);
  View view_of(Temp temp, DataType type = DataType::ud) const;
  uint32_t bytes_of(Temp temp) const;
};

std::string print(const Draft& draft);
// Drafts, or bundles once there are any.
std::string print(const Selected& selected);

}  // namespace lanewise::xe
