// What an instruction reads and writes, as far as the software scoreboard must know.
#pragma once

#include "target/xe/isa/pipes.h"

namespace lanewise::xe {

// A part of the general registers. It is exact to the byte if it covers one or two registers, and otherwise includes
// all their bytes.
struct Span {
  uint64_t bytes = 0;
  uint8_t first = 0;
  uint8_t count = 0;

  bool overlaps(const Span& other) const;
};

// A set of whole registers.
struct Registers {
  static constexpr uint8_t kFlags = 0xf;  // a bit for each half of f0 and f1
  static constexpr uint8_t kAccumulators = 0x10;
  static constexpr uint8_t kAddress = 0x20;
  // This bit is a pretend register: loads from shared memory write it, and fences of shared memory read it, so that the
  // fences wait for the loads (Wa_14014063774).
  static constexpr uint8_t kSharedLoads = 0x40;

  std::array<uint64_t, 2> general{};
  uint8_t special = 0;

  void add(const Span& span);
  bool shares_general(const Registers& other) const {
    return ((general[0] & other.general[0]) | (general[1] & other.general[1])) != 0;
  }
  Registers operator|(const Registers& other) const {
    return {{general[0] | other.general[0], general[1] | other.general[1]},
            static_cast<uint8_t>(special | other.special)};
  }
  bool operator==(const Registers&) const = default;
};

// Describes the registers that an instruction reads and writes, and the pipe that runs it.
struct Footprint {
  Footprint(const Instruction& instruction, Chip chip);

  bool is_empty() const { return (reads | writes) == Registers{}; }
  bool reads_any_of(const Span& span) const {
    return sources[0].overlaps(span) || sources[1].overlaps(span) || sources[2].overlaps(span);
  }

  Registers reads;
  Registers writes;
  std::array<Span, 3> sources;
  Span result;
  bool is_exact = true;  // if false, it stands for several instructions, and the spans mean nothing
  std::optional<Pipe> pipe;
  // This is set if the instruction uses cr0, sr0 or ce, which nothing tracks. Both it and the next instruction must
  // then wait for all the pipes.
  bool stands_alone = false;
};

}  // namespace lanewise::xe
