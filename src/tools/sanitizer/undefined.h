// Emits the code that tracks undefined values. Each value that may be undefined has a companion value, its origin,
// which holds the site that made it undefined, or 0 if it is defined.
#pragma once

#include <map>

#include "tools/sanitizer/check.h"

namespace lanewise::sanitizer {

// An undefined value is used at a site of the first kind. The others are the places that make one.
extern const SiteKind kUse;
inline constexpr SiteKind kUnwritten;
inline constexpr SiteKind kShuffle;
inline constexpr SiteKind kShift;

class UndefinedValueTracker {
 public:
  explicit UndefinedValueTracker(Probes& probes);

  void start();
  bool loads_marker(const Instruction& instruction) const;
  // Emits a check that reports any undefined one among the values as reaching `subject`.
  void require(std::span<const Value> values, const std::string& subject);
  // Computes the origins of an instruction's results. It must already have been emitted, and must not be a construct.
  void follow(const Instruction& instruction);

  // These two carry the origins of values to the parameters or results (`receivers`) of an `if` or a loop. send()
  // stores them in private variables before the jump, and receive() loads them where the jump lands.
  void send(std::span<const Value> values, ValueRange receivers);
  void receive(ValueRange receivers);

 private:
  // Locates a variable's shadow memory, which has one word (a cell) for every `granule` bytes of the variable. A cell
  // holds 0 if nothing wrote those bytes, 1 if they hold a defined value, and otherwise 1 plus the index of the site
  // that made the value undefined.
  struct Shadow {
    uint32_t granule;
    uint32_t bytes;
    std::optional<uint32_t> variable;  // This holds the cells. If it is empty, they are in the thread's memory.
    uint32_t start = 0;
    // If a private variable's cells are in the thread's memory, this is the distance between two invocations' cells.
    uint32_t stride = 0;
  };

  void add_shadows(uint32_t first_marker);
  void find_maybe_undefined();
  const Shadow* shadow_of(const Instruction& instruction) const;
  bool makes_undefined(const Instruction& instruction) const;
  void clear(const Shadow& shadow) const;
  std::pair<Value, Attributes> place_in(const Shadow& shadow, uint32_t cell) const;

  Expr origin(Value value) const;
  Expr latest(std::span<const Value> values) const;
  uint32_t carrier_of(Value receiver);
  Expr of_arithmetic(const Instruction& instruction);
  Expr of_shuffle(const Instruction& shuffle);
  Expr across_lanes(const Instruction& instruction);
  uint32_t add_unwritten_site(const Instruction& load);
  void follow_access(const Instruction& access, const Shadow& shadow);

  Probes& p_;
  std::map<uint32_t, Shadow> shadows_;
  std::pair<uint32_t, uint32_t> markers_;
  std::vector<bool> may_be_undefined_;
  ValueMap<std::optional<Value>> origins_;
  std::map<Value, uint32_t> carriers_;
};

}  // namespace lanewise::sanitizer
