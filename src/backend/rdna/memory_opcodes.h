#pragma once

#include <optional>

#include "backend/rdna/isa/opcode.h"
#include "ir/instruction.h"

namespace lanewise::rdna {

// The ways to reach memory.
enum class Path : uint8_t { scalar_buffer, scalar, lds, buffer, global, flat, scratch };

constexpr bool is_scalar(Path path) { return path <= Path::scalar; }

// Nothing if the path has none of that size.
std::optional<Opcode> load_opcode(Path path, uint32_t bytes);
std::optional<Opcode> store_opcode(Path path, uint32_t bytes);
// Of a load or store of one dword.
Path path_of(Opcode opcode);

// For LDS, global or flat memory. `op` is a combiner, or atomic_swap or atomic_swap_if.
std::optional<Opcode> atomic_opcode(Path path, Op op, Type type, bool returns, Chip chip);

}  // namespace lanewise::rdna
