// What selection, lowering and the shared passes all need to know about memory.
#pragma once

#include "ir/opcode.h"
#include "target/xe/isa/messages.h"

namespace lanewise::xe {

// `op` is an atomic access, or the combiner of an atomic update. Returns nothing if the chip lacks the operation.
std::optional<Atomic> atomic_for(Op op, Type type, Memory memory, Chip chip);

// These bits of r0.5 say where the thread's scratch space is.
inline constexpr uint32_t kScratchPointerMask = ~0x3ffU;

}  // namespace lanewise::xe
