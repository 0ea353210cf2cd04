// What happens to a kernel's code after register allocation, in this order.
#pragma once

#include <cstddef>
#include <span>

#include "backend/rdna/isa/binary.h"
#include "backend/rdna/isa/waits.h"

namespace lanewise::rdna {

// Waits for each load before its registers are read or overwritten. Waits that are already there, for memory ordering,
// are merged with these, less any counter on which nothing is outstanding.
void insert_waits(Code& code, const Gpu& gpu);

// Adds what the chip needs between instructions that it would otherwise get wrong.
void fix_hazards(Code& code, const Gpu& gpu);

// Tells GFX11 where a vector operation would stall on an earlier one, so that it can run another wave. Optional.
void insert_delays(Code& code, const Gpu& gpu);

// Fills in `words` and `instruction_words`, for `binary.gpu`.
void assemble(const Code& code, std::span<const std::byte> constants, Binary& binary);

// How long one wave takes, alone on its SIMD, to go once through every block. The README has the model.
uint32_t estimate_cycles(const Code& code, const Gpu& gpu);

}  // namespace lanewise::rdna
