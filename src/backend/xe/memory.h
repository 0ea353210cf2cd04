// What selection, lowering and the shared passes all need to know about memory.
#pragma once

#include "backend/xe/isa/messages.h"
#include "ir/opcode.h"

namespace lanewise::xe {

// For an atomic access, or for the combiner of an update. Nothing if the chip lacks it.
std::optional<Atomic> atomic_for(Op op, Type type, Memory memory, Chip chip);

// The part of r0.5 that says where scratch space is.
inline constexpr uint32_t kScratchPointerMask = ~0x3ffU;

}  // namespace lanewise::xe
