// The passes that a kernel's code goes through after register allocation, in the order that they run.
#pragma once

#include <cstddef>

#include "target/xe/isa/instruction.h"

namespace lanewise::xe {

// Adds the instructions that the chips' errata ask for, at the start and before the end of the thread.
void apply_workarounds(Code& code, const Gpu& gpu);

// Gives `send` and `math` instructions their tokens, and covers every dependency with an annotation or a `sync`.
//
// The code must have no annotations yet. A `sync.nop` with a general register as its source requests a wait until that
// register is written, and is removed if another instruction can hold that wait.
void annotate(Code& code, const Gpu& gpu);

std::vector<std::byte> assemble(const Code& code, Chip chip);

// Estimates how long one thread takes, alone on its EU, to go once through every block. The README has the model.
uint32_t estimate_cycles(const Code& code, const Gpu& gpu);

}  // namespace lanewise::xe
