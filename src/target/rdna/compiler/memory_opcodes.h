// Looks up the load, store or atomic opcode for a kind of memory and a size.
#pragma once

#include <optional>

#include "ir/instruction.h"
#include "target/rdna/isa/opcode.h"

namespace lanewise::rdna {

// The families of instructions that access memory.
enum class Path : uint8_t { scalar_buffer, scalar, lds, buffer, global, flat, scratch };

constexpr bool is_scalar(Path path) { return path <= Path::scalar; }

// These return nothing if the path has no such instruction of that size.
std::optional<Opcode> load_opcode(Path path, uint32_t bytes);
std::optional<Opcode> store_opcode(Path path, uint32_t bytes);
// The opcode must be a load or a store of one dword.
Path path_of(Opcode opcode);

// The path must be LDS, global or flat. `op` is a combiner such as iadd, or atomic_swap or atomic_swap_if.
std::optional<Opcode> atomic_opcode(Path path, Op op, Type type, bool returns, Chip chip);

}  // namespace lanewise::rdna
