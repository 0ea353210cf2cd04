#include "frontend/latte/opcode.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace lanewise::latte {
namespace {

constexpr auto kOpcodes = std::to_array<OpcodeInfo>({
#define OPCODE(name, family, code, sources, slots) {#name, Family::family, code, sources, Slots::slots},
#include "frontend/latte/opcodes.def"
#undef OPCODE
});

}  // namespace

const OpcodeInfo& info(Opcode opcode) { return kOpcodes[static_cast<size_t>(opcode)]; }

std::optional<Opcode> find_opcode(Family family, uint32_t code) {
  const auto* found =
      std::ranges::find_if(kOpcodes, [&](const OpcodeInfo& it) { return it.family == family && it.code == code; });
  return found != kOpcodes.end() ? std::optional(static_cast<Opcode>(found - kOpcodes.begin())) : std::nullopt;
}

std::string name_of(Opcode opcode) {
  std::string name(info(opcode).name);
  if (name.ends_with('_')) name.pop_back();
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return name;
}

}  // namespace lanewise::latte
