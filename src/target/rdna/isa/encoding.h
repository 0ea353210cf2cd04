#pragma once

#include <span>
#include <string>

#include "target/rdna/isa/instruction.h"

namespace lanewise::rdna {

// Appends the shortest encoding. An instruction that has none is an internal error.
void encode(const Instruction& instruction, const Gpu& gpu, std::vector<uint32_t>& words);

// Holds the instruction that was read from some machine code, and its length.
struct Decoded {
  Instruction instruction;            // a branch's immediate is the encoded offset, not a block's index
  std::optional<Instruction> second;  // the other half of a VOPD pair
  uint32_t size = 0;                  // in words
};

// Returns nothing unless the words start with a whole, legal instruction from the opcode table.
std::optional<Decoded> decode(std::span<const uint32_t> words, const Gpu& gpu);

// Returns the instruction's text in LLVM's syntax.
std::string format(const Decoded& decoded, const Gpu& gpu);

}  // namespace lanewise::rdna
