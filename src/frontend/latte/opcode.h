// Gives access to the table of Latte instructions in opcodes.def.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise::latte {

enum class Opcode : uint8_t {
#define OPCODE(name, ...) name,
#include "frontend/latte/opcodes.def"
#undef OPCODE
};

// Groups the opcodes by the way that their instructions are encoded.
enum class Family : uint8_t { control, transfer, clause, alu2, alu3, vertex, texture, memory };

// Says which slots of a group an instruction may take. A reduction fills the four vector slots together.
enum class Slots : uint8_t { none, any, vector, transcendental, reduction };

struct OpcodeInfo {
  std::string_view name;
  Family family;
  uint8_t code;
  uint8_t sources;
  Slots slots;
};

const OpcodeInfo& info(Opcode opcode);
std::optional<Opcode> find_opcode(Family family, uint32_t code);
// Returns the opcode's name in capitals, as listings show it.
std::string name_of(Opcode opcode);

}  // namespace lanewise::latte
