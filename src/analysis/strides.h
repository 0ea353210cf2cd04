// Describes how an integer or a pointer steps from lane to lane, and how arithmetic changes that.
#pragma once

#include <algorithm>
#include <span>

#include "ir/function.h"
#include "ir/limits.h"

namespace lanewise {

inline constexpr uint32_t kWorkgroupSpan = kMaxInvocations;
inline constexpr uint32_t kDispatchSpan = 2 * kWorkgroupSpan;

// Describes how a value varies across lanes. The invocations are divided into runs of `span` consecutive lanes, each
// starting at a multiple of `span`. In each run, lane k holds the first lane's value + k * stride.
// A uniform value has stride 0, and a value about which nothing is known has span 1.
struct LanePattern {
  uint32_t span = 1;      // a power of two
  int64_t stride = 0;     // wraps as the value's type does
  uint8_t alignment = 0;  // this many low bits of each run's first value are 0
  uint8_t guesses = 0;    // if not 0, the pattern is only likely, and rests on this many tests at run time

  bool operator==(const LanePattern&) const = default;

  bool is_certain() const { return guesses == 0; }
  // Returns the length of the runs that are certain to hold one value each.
  uint32_t uniform_span() const { return stride == 0 && is_certain() ? span : 1; }
  // Restates the pattern for runs no longer than `limit`.
  LanePattern within(uint32_t limit) const;
  // Returns what is true of a value that may follow either pattern.
  LanePattern meet(const LanePattern& other) const;
};

// Names the condition that must be tested at run time before a guessed pattern is relied on. The test assumes that the
// operands' own patterns hold.
enum class Guess : uint8_t {
  none,
  unsigned_ends,  // the stepping operand does not wrap within a run, and the run's last result is as predicted
  signed_ends,
  low_bits_clear,  // the uniform operand has none of the bits that change within a run
};

// Says how a value changes from lane to lane, and whether that is proved or only guessed.
struct Stride {
  LanePattern pattern;
  Guess guess = Guess::none;
};

// Finds the pattern of an arithmetic instruction's result. Guesses are made about runs of at most `width` lanes.
Stride stride_of(const Function& function, const Instruction& instruction, std::span<const LanePattern> operands,
                 uint32_t width);

}  // namespace lanewise
