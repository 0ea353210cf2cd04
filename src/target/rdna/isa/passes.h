// The passes that a kernel's code goes through after register allocation, in the order that they run.
#pragma once

#include "target/rdna/isa/binary.h"
#include "target/rdna/isa/waits.h"

namespace lanewise::rdna {

// Adds a wait for each load before its registers are read or overwritten. Existing waits, which order memory, are
// merged with the new ones, and lose any counter on which nothing is outstanding.
void insert_waits(Code& code, const Gpu& gpu);

// Inserts the waits and spacing instructions that avoid the chip's hardware hazards.
void fix_hazards(Code& code, const Gpu& gpu);

// Tells GFX11 where a vector operation would stall on an earlier one, so that it can run another wave. These hints
// affect only speed.
void insert_delays(Code& code, const Gpu& gpu);

// Encodes the code and `binary.constants`, and fills in `binary.words` and `binary.instruction_words`.
void assemble(const Code& code, Binary& binary);

// Estimates how long one wave takes, alone on its SIMD, to go once through every block. The README has the model.
uint32_t estimate_cycles(const Code& code, const Gpu& gpu);

}  // namespace lanewise::rdna
