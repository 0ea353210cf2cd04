// What an instruction must wait for, and how much of that its annotation can say.
#pragma once

#include "backend/xe/isa/pipes.h"

namespace lanewise::xe {

using Tokens = uint16_t;  // a bit for each
constexpr Tokens token_bit(uint32_t token) { return static_cast<Tokens>(1U << token); }

struct Waits {
  std::array<uint8_t, kPipeCount> distances{};  // 0 for none. Whatever is further back finishes first.
  Tokens results = 0;
  Tokens sources = 0;  // never one of the above, which would imply it

  static Waits for_all_pipes(Chip chip, uint8_t distance = 1);

  void add_distance(Pipe pipe, uint8_t distance);
  bool has_distance() const { return distances != decltype(distances){}; }
  bool is_empty() const { return *this == Waits{}; }

  Waits operator|(const Waits& other) const;
  Waits without(const Waits& done) const;  // what these do not imply
  bool operator==(const Waits&) const = default;
};

// Of an annotated instruction. To take a token is to wait for its last result.
Waits waits_of(const Instruction& instruction, Chip chip);

// An instruction's room for waits.
class Field {
 public:
  Field(const Instruction& instruction, Chip chip);
  // That of a new `sync`, which also has a mask of tokens for an operand.
  explicit Field(Chip chip);

  bool holds(const Waits& waits) const;
  // What it really waits for, given these. There is one distance, for one pipe or for all, and it is at most 7.
  Waits rounded(const Waits& waits) const;

  Annotation annotation_for(const Waits& waits, uint8_t own_token) const;
  Instruction sync_for(const Waits& waits) const;

 private:
  enum class Kind : uint8_t { plain, new_sync, math, send, end_of_thread };

  bool annotation_holds(const Waits& waits) const;
  bool can_imply(const Waits& waits) const;

  Chip chip_;
  Kind kind_ = Kind::plain;
  std::optional<Pipe> implied_;
};

}  // namespace lanewise::xe
