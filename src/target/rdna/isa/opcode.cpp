#include "target/rdna/isa/opcode.h"

#include <initializer_list>

#include "target/rdna/isa/constants.h"

namespace lanewise::rdna {

namespace {

using enum DataType;
using enum Trait;

constexpr Trait combine(std::initializer_list<Trait> traits) {
  uint16_t bits = 0;
  for (const Trait trait : traits) bits |= static_cast<uint16_t>(trait);
  return static_cast<Trait>(bits);
}

// Holds an opcode's mnemonic in each generation.
struct Names {
  std::string_view gfx10;
  std::string_view gfx11;
};

constexpr std::array<Names, kOpcodeCount> kNames = {{
#define OPCODE(name, format, gfx10_1, gfx10_3, gfx11, results, sources, traits, gfx11_name) {#name, gfx11_name},
#include "target/rdna/isa/opcodes.def"
#undef OPCODE
}};

constexpr int16_t no = -1;

}  // namespace

constexpr std::array<OpcodeInfo, kOpcodeCount> kOpcodeInfos = {{
#define LIST(...) {__VA_ARGS__}
#define OPCODE(name, format, gfx10_1, gfx10_3, gfx11, results, sources, traits, gfx11_name) \
  {Format::format, LIST results, LIST sources, combine(LIST traits), {gfx10_1, gfx10_3, gfx11}},
#include "target/rdna/isa/opcodes.def"
#undef OPCODE
#undef LIST
}};

std::string_view name_of(Opcode opcode, Chip chip) {
  const Names& names = kNames[static_cast<size_t>(opcode)];
  return info(chip).generation == Generation::gfx11 && !names.gfx11.empty() ? names.gfx11 : names.gfx10;
}

bool is_inline_constant(uint64_t bits, DataType type, const Gpu& gpu) {
  return inline_code(bits, resolve_mask(type, gpu)).has_value();
}

}  // namespace lanewise::rdna
