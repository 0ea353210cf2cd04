#pragma once

#include <span>
#include <string>

#include "backend/xe/isa/instruction.h"

namespace lanewise::xe {

// In bytes. A ternary instruction's result must start on a multiple of this.
constexpr uint32_t ternary_result_alignment(Chip chip) { return chip == Chip::tgl ? 8 : 1; }

// Appends 16 bytes, or 8 if it may and can be compacted. Branch targets are bytes from the instruction. What does not
// fit the fields is an InternalError.
//
// Adjacent elements compact as <8;8,1> on Tiger Lake and as <1;1,0> on DG2, and spaced ones as <2;1,0> or <4;1,0>.
void encode(const Instruction& instruction, Chip chip, bool may_compact, std::vector<std::byte>& bytes);

struct Decoded {
  Instruction instruction;
  uint32_t size = 0;  // 8 or 16
};
// The first instruction of these. Bytes that are none are an InputError, which names the cause but not the place.
Decoded decode(std::span<const std::byte> bytes, Chip chip);

// In IGA's syntax, for an instruction at this address. A label is L and its address.
std::string format(const Decoded& decoded, uint32_t address, Chip chip);

}  // namespace lanewise::xe
