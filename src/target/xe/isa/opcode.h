#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "target/xe/isa/gpu.h"

namespace lanewise::xe {

enum class Opcode : uint8_t {
#define OPCODE(name, ...) name,
#include "target/xe/isa/opcodes.def"
#undef OPCODE
};

// Says which layout of fields an opcode is encoded with.
enum class Form : uint8_t { bare, sync, branch, send, basic, ternary };

struct OpcodeInfo {
  // Says which chips have the opcode.
  enum class Chips : uint8_t { both, xe_hpg };

  std::string_view name;
  uint8_t number;
  Form form;
  uint8_t sources;
  Chips chips;

  constexpr bool is_on(Chip chip) const { return chips == Chips::both || is_xe_hpg(chip); }
};

inline constexpr std::array kOpcodes = {
#define OPCODE(name, number, form, sources, chips) \
  OpcodeInfo{#name, number, Form::form, sources, OpcodeInfo::Chips::chips},
#include "target/xe/isa/opcodes.def"
#undef OPCODE
};

constexpr const OpcodeInfo& info(Opcode opcode) { return kOpcodes[static_cast<size_t>(opcode)]; }
constexpr std::string_view name_of(Opcode opcode) {
  const std::string_view name = info(opcode).name;
  return name.ends_with('_') ? name.substr(0, name.size() - 1) : name;
}

// Negating a source of one of these opcodes inverts its bits.
constexpr bool is_bitwise(Opcode opcode) {
  return opcode == Opcode::not_ || opcode == Opcode::and_ || opcode == Opcode::or_ || opcode == Opcode::xor_;
}

// The enumerators have the hardware's numbers. Neither chip has `fdiv`, `pow` or `sync.fence`, and only Tiger Lake
// divides integers.
enum class MathFunction : uint8_t {
  inv = 1,
  log = 2,
  exp = 3,
  sqt = 4,
  rsqt = 5,
  sin = 6,
  cos = 7,
  idiv = 11,
  iqot = 12,
  irem = 13,
};
enum class SyncFunction : uint8_t { nop = 0, allrd = 2, allwr = 3, bar = 14, host = 15 };

}  // namespace lanewise::xe
