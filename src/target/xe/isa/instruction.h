// Machine instructions on real registers: what the encoder takes and the decoder gives. Sources are in the order of
// IGA's syntax, so `mad` adds its first to the product of the others.
#pragma once

#include <optional>
#include <vector>

#include "target/xe/isa/data_type.h"
#include "target/xe/isa/opcode.h"

namespace lanewise::xe {

// Names the register files, and the other places where an operand can be.
enum class File : uint8_t {
  null,
  immediate,
  general,
  indirect,  // general registers, through a0
  address,
  accumulator,
  flag,
  channel_enable,
  state,
  control,
};

// An operand's region, in elements. A destination has only the horizontal stride. A ternary instruction's sources are
// given the width that the hardware implies, so that one formula serves for all sources.
struct Strides {
  uint8_t vertical = 0;
  uint8_t width = 1;
  uint8_t horizontal = 0;

  bool operator==(const Strides&) const = default;
};

struct Operand {
  uint64_t bits = 0;  // an immediate's value, zero-extended from its type's size
  // This is the offset from the start of the operand's file: r2.1:ud is at 68, f1.0 at 4 and acc1.0 at 32. For an
  // indirect operand, it is the offset of its address within a0.
  uint16_t byte = 0;
  int16_t displacement = 0;  // added to an indirect address
  File file = File::null;
  DataType type = DataType::ud;
  Strides strides;
  bool has_address_for_each_row = false;  // for an indirect operand, which then has no vertical stride
  bool is_negated = false;                // in a logical operation, this inverts the bits
  bool is_absolute = false;

  bool operator==(const Operand&) const = default;
};

// The enumerators of Predicate and Condition have the hardware's numbers.
enum class Predicate : uint8_t {
  none,
  normal,
  anyv,
  allv,
  any2h,
  all2h,
  any4h,
  all4h,
  any8h,
  all8h,
  any16h,
  all16h,
  any32h,
  all32h,
};
// Names the condition modifiers, which set a flag from a result. `ov` is overflow and `un` is unordered.
enum class Condition : uint8_t { none, eq, ne, gt, ge, lt, le, ov = 8, un = 9 };

// Which channels run, and what happens to flags.
struct Control {
  uint8_t size = 1;
  uint8_t first_channel = 0;
  bool is_unmasked = false;
  Predicate predicate = Predicate::none;
  bool is_inverted = false;  // the predicate is inverted
  Condition condition = Condition::none;
  uint8_t flag = 0;  // f0.0, f0.1, f1.0 or f1.1
  bool saturates = false;
  bool writes_accumulator = false;
  bool is_atomic = false;  // no other thread issues between this and the next

  bool operator==(const Control&) const = default;
};

// The software scoreboard's field of an instruction, which says what the instruction waits for and which token it sets.
struct Annotation {
  // Says in which in-order pipe the annotation's distance is counted.
  enum class Pipe : uint8_t { implied, all, floating, integer, wide };  // Tiger Lake has only `implied`
  // Says what the instruction does with its scoreboard token.
  enum class Token : uint8_t { none, set, wait_for_sources, wait_for_result };

  uint8_t distance = 0;  // how many instructions back the awaited one is; 0 for none
  Pipe pipe = Pipe::implied;
  Token use = Token::none;
  uint8_t token = 0;

  bool operator==(const Annotation&) const = default;
};

// The shared function that a message goes to. The enumerators have the hardware's numbers.
enum class Unit : uint8_t {
  null = 0,
  sampler = 2,
  gtwy = 3,
  dc2 = 4,
  ts = 7,
  dcro = 9,
  dc0 = 10,
  dc1 = 12,
  tgm = 13,
  slm = 14,
  ugm = 15
};

// Holds the fields of a `send` instruction, which asks a shared unit such as memory to do something.
struct Message {
  Unit unit = Unit::null;
  uint32_t descriptor = 0;
  uint32_t extended = 0;      // the extended descriptor, without the second payload's length
  uint8_t second_length = 0;  // in registers
  bool has_descriptor_in_a0 = false;
  std::optional<uint8_t> extended_in_a0;  // the dword of a0 that holds the extended descriptor, if one does
  bool ends_thread = false;
  // If this is set, which only DG2 allows, that dword of a0 is just a surface's offset. Otherwise it holds the second
  // payload's length too, in bits 6 to 10.
  bool a0_is_surface_offset = false;
  bool is_serialized = false;  // fused EUs send it one after the other

  uint32_t first_length() const { return (descriptor >> 25) & 0xf; }
  uint32_t result_length() const { return (descriptor >> 20) & 0x1f; }
  bool operator==(const Message&) const = default;
};

// A range of bytes in the general registers.
struct Extent {
  uint16_t first = 0;
  uint16_t size = 0;

  bool operator==(const Extent&) const = default;
};

struct Instruction {
  Opcode opcode = Opcode::nop;
  uint8_t function = 0;  // a MathFunction, a SyncFunction, or the truth table of `bfn`
  Control control;
  Annotation annotation;
  Operand result;
  std::array<Operand, 3> sources{};
  Message message;
  // In Code, these branch targets are block indices, and stand for each block's first instruction. The decoder gives
  // byte offsets from this instruction.
  int32_t jip = 0;
  int32_t uip = 0;
  bool has_branch_control = false;  // `goto.b`, which goes backwards
  Extent reach;                     // the bytes that an indirect source may read; not encoded

  bool operator==(const Instruction&) const = default;
};

// A kernel before assembly. Control falls from a block into the next, and a block may be empty. A branch is alone in
// its block.
struct Code {
  std::vector<std::vector<Instruction>> blocks;
};

}  // namespace lanewise::xe
