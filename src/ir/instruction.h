#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>

#include "ir/opcode.h"

namespace lanewise {

// A value is an index into its function's table of values.
enum class Value : uint32_t {};
constexpr uint32_t index_of(Value value) { return static_cast<uint32_t>(value); }

// Holds a range of consecutively numbered values, such as an instruction's results.
class ValueRange {
 public:
  class Iterator {
   public:
    using value_type = Value;
    using difference_type = std::ptrdiff_t;
    Iterator() = default;
    explicit Iterator(uint32_t index) : index_(index) {}
    Value operator*() const { return Value{index_}; }
    Iterator& operator++() { return *this = Iterator(index_ + 1); }
    Iterator operator++(int) { return Iterator(index_++); }
    bool operator==(const Iterator&) const = default;

   private:
    uint32_t index_ = 0;
  };

  ValueRange() = default;
  ValueRange(size_t first, size_t count) : first_(static_cast<uint32_t>(first)), count_(static_cast<uint32_t>(count)) {}

  size_t size() const { return count_; }
  bool empty() const { return count_ == 0; }
  Value operator[](size_t i) const { return Value{first_ + static_cast<uint32_t>(i)}; }
  size_t position_of(Value value) const { return index_of(value) - first_; }
  Iterator begin() const { return Iterator(first_); }
  Iterator end() const { return Iterator(first_ + count_); }

 private:
  uint32_t first_ = 0;
  uint32_t count_ = 0;
};

// A position is an instruction's index in its function. Positions follow program order, and a construct's contents come
// directly after the construct.
using Position = uint32_t;
inline constexpr Position kNowhere = ~Position{0};

// Refers to a half-open range of a function's instructions, such as a loop's body or one arm of an `if`.
struct Region {
  Position begin = 0;
  Position end = 0;

  uint32_t size() const { return end - begin; }
  bool contains(Position position) const { return position >= begin && position < end; }
};

// Says which kind of memory an access or a variable is in. A generic access may reach a buffer, shared memory or
// private memory, depending on its address at run time. A generic variable is another thing: see Variable in module.h.
enum class Space : uint8_t { buffer, constant, shared, private_, generic };
// Says which invocations an atomic or a barrier synchronises with.
enum class Scope : uint8_t { invocation, subgroup, workgroup, device };
enum class Ordering : uint8_t { relaxed, acquire, release, acq_rel, seq_cst };
// Holds the shader's own hint about whether to unroll a loop.
enum class Unrolling : uint8_t { unspecified, wanted, unwanted };

inline constexpr std::array<std::string_view, 5> kSpaceNames = {"buffer", "constant", "shared", "private", "generic"};
inline constexpr std::array<std::string_view, 4> kScopeNames = {"invocation", "subgroup", "workgroup", "device"};
inline constexpr std::array<std::string_view, 5> kOrderingNames = {"relaxed", "acquire", "release", "acq_rel",
                                                                   "seq_cst"};
inline constexpr std::array<std::string_view, 3> kUnrollingNames = {"", "unroll", "no_unroll"};

// Names the kinds of memory that a fence, a barrier or an atomic can order separately.
enum class StorageClass : uint8_t { buffer, shared, image };
inline constexpr size_t kStorageClasses = 3;

// Holds the finer points of the source's memory model. Every target gives more than they promise, so only the race
// detector reads them, and they are not part of the text form. The defaults promise the most.
struct Semantics {
  // These are for a fence, a barrier or an atomic. `storage` has a bit for each StorageClass that it orders.
  uint8_t storage = (1 << kStorageClasses) - 1;
  bool makes_available = true;
  bool makes_visible = true;
  // A barrier orders memory in this scope, or else in the one that it waits for.
  std::optional<Scope> memory_scope;

  // These are for a plain access in the Vulkan memory model. Nothing orders a private one with another invocation's.
  bool is_private = false;
  Scope coherence = Scope::device;  // It makes itself available or visible this far.

  bool operator==(const Semantics&) const = default;
};

// Holds an instruction's settings that are fixed while compiling. The operation's properties (see opcode.h) say which
// fields it uses, and the rest keep their defaults.
struct Attributes {
  uint32_t index = 0;
  uint32_t displacement = 0;
  Space space = Space::buffer;
  Op combiner = Op::iadd;
  Scope scope = Scope::device;
  Ordering ordering = Ordering::relaxed;
  Unrolling unrolling = Unrolling::unspecified;
  uint8_t alignment = 0;  // in bytes, if the source promises more than the size of one value; only for the sanitizer
  bool exact = false;
  bool is_volatile = false;  // each access reaches memory, where other invocations may change it
  bool read_only = false;    // nothing changes this memory before the load, during the dispatch
  bool is_trusted = false;   // the compiler made this access, so it has neither bounds nor races to check
  Semantics semantics;

  bool operator==(const Attributes&) const = default;
};

// These are the attributes of a plain access to private memory.
inline constexpr Attributes kPrivate = {.space = Space::private_};

// Says where in the source, or in the binary that was read, an instruction came from.
struct Location {
  uint32_t file = 0;    // an index into the module's files; meaningful only if there is a line
  uint32_t line = 0;    // 0 if unknown
  uint32_t offset = 0;  // in bytes, in the binary that was read
  // If the instruction was inlined, this is 1 more than the index of its call in DebugInfo::calls. Otherwise it is 0.
  uint32_t inlined_at = 0;

  bool operator==(const Location&) const = default;
};

// Holds one IR operation. A construct, such as an `if` or a loop, is followed by the instructions that it holds.
struct Instruction {
  Op op = Op::unreachable;
  Attributes attributes;
  Location location;
  std::span<const Value> operands;  // an `if` has its condition; a loop, its parameters' initial values
  ValueRange results;
  ValueRange parameters;  // of a loop or function

  Position position = 0;
  Position parent = kNowhere;  // the innermost enclosing construct
  Position end = 0;            // just past this instruction and all that it holds
  Position else_begin = 0;     // equal to `end` unless this is an `if`
  Position target = kNowhere;  // the construct that a break leaves
  // The breaks to one construct form a list. This links a construct to its last break, and a break to the one before.
  Position previous_break = kNowhere;

  Value result() const { return results[0]; }
  Value base() const { return operands[0]; }
  Value offset() const { return operands[1]; }
  std::span<const Value> data() const { return operands.subspan(2); }

  Region body() const { return {position + 1, else_begin}; }
  Region else_body() const { return {else_begin, end}; }
  Region contents() const { return {position + 1, end}; }

  bool breaks_to(const Instruction& construct) const { return op == Op::break_ && target == construct.position; }
  bool is_call() const { return op == Op::call || op == Op::call_pure; }
  // A speculatable instruction may safely run even where its result is not needed.
  bool is_speculatable() const { return has(op, Property::arithmetic | Property::query); }
  bool has_effects() const { return has(op, Property::writes | Property::atomic) || attributes.is_volatile; }
  bool is_invariant_load() const {
    return op == Op::load && !attributes.is_volatile && (attributes.read_only || attributes.space == Space::constant);
  }
};

}  // namespace lanewise
