#pragma once

#include <span>
#include <string>

#include "target/xe/isa/instruction.h"

namespace lanewise::xe {

// A ternary instruction's result must start on a multiple of this many bytes.
constexpr uint32_t ternary_result_alignment(Chip chip) { return is_xe_lp(chip) ? 8 : 1; }

// Appends 16 bytes, or 8 if `may_compact` is set and the instruction has a compacted form. Branch targets are byte
// offsets from the instruction. An instruction that does not fit the fields is an InternalError.
//
// To be compacted, adjacent elements must be spelt <8;8,1> on Tiger Lake and <1;1,0> on DG2, and spaced ones <2;1,0> or
// <4;1,0>.
void encode(const Instruction& instruction, Chip chip, bool may_compact, std::vector<std::byte>& bytes);

// Holds the instruction that was read from some machine code, and its length.
struct Decoded {
  Instruction instruction;
  uint32_t size = 0;  // in bytes: 8 or 16
};
// Decodes the instruction at the start of the bytes. If there is none, the InputError names the cause but not the
// place.
Decoded decode(std::span<const std::byte> bytes, Chip chip);

// Returns the text, in IGA's syntax, of an instruction at this address. A label is `L` followed by its address.
std::string format(const Decoded& decoded, uint32_t address, Chip chip);

}  // namespace lanewise::xe
