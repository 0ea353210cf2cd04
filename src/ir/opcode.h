// Gives access to the table in opcodes.def, which has each operation's signature and properties.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "ir/type.h"

namespace lanewise {

enum class Op : uint8_t {
#define OP(name, ...) name,
#include "ir/opcodes.def"
#undef OP
};

// Names the flags that opcodes.def gives an opcode, which tell passes how they may treat it.
enum class Property : uint16_t {
  construct = 1 << 0,   // holds regions
  terminator = 1 << 1,  // ends a region
  arithmetic = 1 << 2,  // a function of its operands alone, defined by evaluate()
  commutative = 1 << 3,
  costly = 1 << 4,  // several times slower than an addition
  query = 1 << 5,   // the same throughout an invocation
  reads = 1 << 6,
  writes = 1 << 7,      // writes memory, or has another effect that must stay in order
  convergent = 1 << 8,  // depends on which lanes run it together
  access = 1 << 9,      // starts with a base and an offset; has a space and a displacement
  atomic = 1 << 10,     // has a scope and an ordering
  combines = 1 << 11,   // has a combiner
  indexed = 1 << 12,    // has an index
  image = 1 << 13,      // starts with an image
  modular = 1 << 14,    // the low bits of the result depend only on the low bits of the operands
};

constexpr Property operator|(Property a, Property b) {
  return static_cast<Property>(static_cast<uint16_t>(a) | static_cast<uint16_t>(b));
}

// Says what can make an operation's result differ between invocations.
enum class VariesWith : uint8_t { operands, memory, control, source_lane, workgroup, subgroup, lane };

// Says which types one operand or result may have. It is parsed from one word of a signature in opcodes.def, such as
// `int`, `float'` or `any...`.
struct TypeRule {
  enum class Kind : uint8_t { fixed, integer, bits, floating, any };
  Kind kind = Kind::fixed;
  Type fixed = Type::i1;
  bool primed = false;
  bool repeats = false;
};

// Holds the types that an opcode takes and returns, parsed from their text in opcodes.def.
struct Signature {
  std::string_view text;
  std::array<TypeRule, 4> operands{};
  uint8_t operand_count = 0;
  std::optional<TypeRule> result;

  bool is_special() const { return text == "*"; }
  bool accepts(std::span<const Type> operand_types, std::span<const Type> result_types) const;
  // Returns the index of the operand whose type the result has, if there is one.
  std::optional<size_t> result_operand() const;
};

struct OpInfo {
  std::string_view name;
  Signature signature;
  Property properties;
  VariesWith varies_with;
};

extern const std::span<const OpInfo> kOpTable;

inline const OpInfo& info(Op op) { return kOpTable[static_cast<size_t>(op)]; }
inline std::string_view name_of(Op op) { return info(op).name; }
std::optional<Op> op_named(std::string_view name);

// Returns whether the operation has at least one of the properties.
inline bool has(Op op, Property properties) {
  return (static_cast<uint16_t>(info(op).properties) & static_cast<uint16_t>(properties)) != 0;
}

constexpr bool is_dot_product(Op op) { return op == Op::udot4 || op == Op::sdot4 || op == Op::sudot4; }
// Returns whether a dot product reads the bytes of its first (0) or second (1) operand as signed.
constexpr bool has_signed_bytes(Op op, size_t operand) { return op == Op::sdot4 || (op == Op::sudot4 && operand == 0); }

}  // namespace lanewise
