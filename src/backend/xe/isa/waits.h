// What an instruction must wait for, and how much of that its annotation can say.
#pragma once

#include <bit>

#include "backend/xe/isa/pipes.h"

namespace lanewise::xe {

using Tokens = uint16_t;  // a bit for each
inline constexpr Tokens kAllTokens = 0xffff;
constexpr Tokens token_bit(uint32_t token) { return static_cast<Tokens>(1U << token); }

// A set of events, which always has whatever its members imply: the sources of a token with its result, and everything
// further back in a pipe with a distance.
class Waits {
 public:
  constexpr Waits() = default;
  static constexpr Waits for_results(Tokens tokens) { return Waits(uint64_t{tokens} << kResults | tokens); }
  static constexpr Waits for_sources(Tokens tokens) { return Waits(tokens); }
  // From 1. Any beyond the longest becomes that.
  static constexpr Waits for_distance(Pipe pipe, uint32_t distance) {
    const uint32_t nearer = distance < kLongestDistance ? distance - 1 : kLongestDistance - 1;
    return Waits((kPipeMask >> nearer << nearer) << place_of(pipe));
  }
  static constexpr Waits for_all_pipes(Chip chip, uint32_t distance = 1) {
    const Waits first = for_distance(Pipe::floating, distance);
    return chip == Chip::tgl ? first
                             : first | for_distance(Pipe::integer, distance) | for_distance(Pipe::wide, distance);
  }

  constexpr Tokens tokens() const { return static_cast<Tokens>(bits_); }
  constexpr Tokens results() const { return static_cast<Tokens>(bits_ >> kResults); }
  constexpr Tokens only_sources() const { return tokens() & ~results(); }
  constexpr Waits distances() const { return Waits(bits_ >> kPipes << kPipes); }
  constexpr Waits in(Pipe pipe) const { return Waits(bits_ & kPipeMask << place_of(pipe)); }
  // 0 for none.
  constexpr uint32_t distance(Pipe pipe) const { return in(pipe) ? std::countr_zero(bits_ >> place_of(pipe)) + 1 : 0; }

  constexpr explicit operator bool() const { return bits_ != 0; }
  constexpr Waits operator|(Waits other) const { return Waits(bits_ | other.bits_); }
  constexpr Waits& operator|=(Waits other) { return *this = *this | other; }
  bool operator==(const Waits&) const = default;
  // Those that `done` does not imply.
  Waits without(Waits done) const;

 private:
  static constexpr uint32_t kResults = 16;
  static constexpr uint32_t kPipes = 32;
  static constexpr uint64_t kPipeMask = (1U << kLongestDistance) - 1;
  static constexpr uint32_t place_of(Pipe pipe) { return kPipes + 8 * index_of(pipe); }

  constexpr explicit Waits(uint64_t bits) : bits_(bits) {}

  uint64_t bits_ = 0;
};

// Of an annotated instruction. To take a token is to wait for its last result.
Waits waits_of(const Instruction& instruction, Chip chip);

// An instruction's room for waits.
class Field {
 public:
  Field(const Instruction& instruction, Chip chip);
  // That of a new `sync`, which also has a mask of tokens for an operand.
  explicit Field(Chip chip);

  bool holds(Waits waits) const;
  // What it really waits for, given these. There is one distance, for one pipe or for all, and it is at most 7.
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
