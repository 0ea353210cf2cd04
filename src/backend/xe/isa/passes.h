// What happens to a kernel's code after register allocation, in this order.
#pragma once

#include <cstddef>

#include "backend/xe/isa/instruction.h"

namespace lanewise::xe {

// Adds the instructions that the chips' errata ask for, at the start and before the end of the thread.
void apply_workarounds(Code& code, const Gpu& gpu);

// Gives sends and maths their tokens, and covers every dependency with an annotation or a `sync`.
//
// It is given no annotations. A `sync.nop` that it is given, with a general register as its source, asks for a wait
// until that register is written; it goes if another instruction can hold that wait.
void annotate(Code& code, const Gpu& gpu);

std::vector<std::byte> assemble(const Code& code, Chip chip);

// How long one thread takes, alone on its EU, to go once through every block. The README has the model.
uint32_t estimate_cycles(const Code& code, const Gpu& gpu);

}  // namespace lanewise::xe
