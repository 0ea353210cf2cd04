#pragma once

#include "target/cpu/emit.h"

namespace lanewise::cpu {

// Describes an access in which each lane has `count` values of `type`, side by side at base + offset + displacement.
struct Access {
  Lanes& base;
  Lanes& offset;
  uint32_t displacement = 0;
  Type type = Type::i32;
  uint32_t count = 1;
  bool is_private = false;
  // A lookup reads a table that the host made, such as an image's levels, where lanes usually want the same entry.
  bool is_lookup = false;
};

Access access_of(const Emitter& emitter, const Instruction& instruction);
std::vector<Lanes> emit_load(const Emitter& emitter, const Access& access);
void emit_store(const Emitter& emitter, const Access& access, std::span<const Value> data);
void prefetch_for_next_workgroup(const Emitter& emitter, const Instruction& load);

// The base and the offset may be scalars or vectors.
Code address_at(Gang& gang, Code base, Code offset, uint32_t displacement);

}  // namespace lanewise::cpu
