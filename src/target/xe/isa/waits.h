// Describes what an instruction must wait for, and how much of that its annotation can express. pipes.h explains the
// two kinds of wait, distances and tokens.
#pragma once

#include <bit>

#include "target/xe/isa/pipes.h"

namespace lanewise::xe {

using Tokens = uint16_t;  // a bit for each token
inline constexpr Tokens kAllTokens = 0xffff;
constexpr Tokens token_bit(uint32_t token) { return static_cast<Tokens>(1U << token); }

// A set of events to wait for. It always includes what its members imply: waiting for a token's result implies waiting
// for its sources, and waiting for a distance implies everything further back in that pipe.
class Waits {
 public:
  constexpr Waits() = default;
  static constexpr Waits for_results(Tokens tokens) { return Waits(uint64_t{tokens} << kResults | tokens); }
  static constexpr Waits for_sources(Tokens tokens) { return Waits(tokens); }
  // Distances count from 1. A distance beyond kLongestDistance becomes kLongestDistance.
  static constexpr Waits for_distance(Pipe pipe, uint32_t distance) {
    const uint32_t nearer = distance < kLongestDistance ? distance - 1 : kLongestDistance - 1;
    return Waits((kPipeMask >> nearer << nearer) << place_of(pipe));
  }
  static constexpr Waits for_all_pipes(Chip chip, uint32_t distance = 1) {
    const Waits first = for_distance(Pipe::floating, distance);
    return is_xe_lp(chip) ? first : first | for_distance(Pipe::integer, distance) | for_distance(Pipe::wide, distance);
  }

  constexpr Tokens tokens() const { return static_cast<Tokens>(bits_); }
  constexpr Tokens results() const { return static_cast<Tokens>(bits_ >> kResults); }
  constexpr Tokens only_sources() const { return tokens() & ~results(); }
  constexpr Waits distances() const { return Waits(bits_ >> kPipes << kPipes); }
  constexpr Waits in(Pipe pipe) const { return Waits(bits_ & kPipeMask << place_of(pipe)); }
  // Returns 0 if the set has no distance in that pipe.
  constexpr uint32_t distance(Pipe pipe) const { return in(pipe) ? std::countr_zero(bits_ >> place_of(pipe)) + 1 : 0; }

  constexpr explicit operator bool() const { return bits_ != 0; }
  constexpr Waits operator|(Waits other) const { return Waits(bits_ | other.bits_); }
  constexpr Waits& operator|=(Waits other) { return *this = *this | other; }
  bool operator==(const Waits&) const = default;
  // Returns the waits that `done` does not imply.
  Waits without(Waits done) const;

 private:
  static constexpr uint32_t kResults = 16;
  static constexpr uint32_t kPipes = 32;
  static constexpr uint64_t kPipeMask = (1U << kLongestDistance) - 1;
  static constexpr uint32_t place_of(Pipe pipe) { return kPipes + 8 * index_of(pipe); }

  constexpr explicit Waits(uint64_t bits) : bits_(bits) {}

  uint64_t bits_ = 0;
};

// Returns what an annotated instruction waits for. Setting a token also waits for the result of the token's last
// holder.
Waits waits_of(const Instruction& instruction, Chip chip);

// Tells which waits an instruction's annotation field can hold, and encodes them.
class Field {
 public:
  Field(const Instruction& instruction, Chip chip);
  // Makes the field of a new `sync`, which can also hold a mask of tokens in its operand.
  explicit Field(Chip chip);

  bool holds(Waits waits) const;
  // Returns what the instruction will really wait for if it is given `waits`. That may be more, because the field has
  // only one distance, of at most 7, which applies to one pipe or to all.
  Waits rounded(Waits waits) const;

  Annotation annotation_for(Waits waits, uint8_t own_token) const;
  Instruction sync_for(Waits waits) const;

 private:
  enum class Kind : uint8_t { plain, new_sync, math, send, end_of_thread };

  bool annotation_holds(Waits waits) const;
  bool can_imply(Waits waits) const;

  Chip chip_;
  Kind kind_ = Kind::plain;
  std::optional<Pipe> implied_;
};

}  // namespace lanewise::xe
