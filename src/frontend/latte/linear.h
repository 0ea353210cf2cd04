// The linear form: one sequence for each routine, with no clauses and no jumps, and with every change to the stack of
// masks as a step of its own. It points into its Program.
#pragma once

#include <bitset>
#include <set>

#include "frontend/latte/program.h"

namespace lanewise::latte {

struct Step {
  enum class Kind : uint8_t {
    group,
    fetch,
    transfer,
    push,
    test,   // lanes that fail the condition of its control-flow instruction are switched off
    else_,  // among the lanes that were on at the push, the others are on
    pop,
    break_,     // for the lanes whose test failed, in the clause before it
    continue_,  // likewise
    loop,
    end_loop,
    control,  // any other control-flow instruction that does something
  };

  Kind kind;
  const ControlFlow* origin;
  uint32_t depth = 0;  // of pushes and loops
  // Of a group: one slot each, but for a reduction's four.
  std::vector<std::span<const Alu>> operations;
  uint32_t number = 0;
  bool masks = false;  // after this group, lanes whose test failed in its clause are switched off
  const Fetch* fetch = nullptr;
};

struct Linear {
  std::map<uint32_t, std::vector<Step>> routines;
};

// Fails if the stack does not balance, or a reduction lacks a slot.
Linear linearize(const Program& program);

// The buffer ids of the uniform blocks, and then of the vertex attributes.
inline constexpr uint32_t kFirstBlockBuffer = 128;
inline constexpr uint32_t kFirstAttributeBuffer = 160;
inline constexpr uint32_t kBuffersOfEachKind = 16;

// The uniform block that a fetch from a buffer reads. LLVM numbers those from 0.
std::optional<uint32_t> block_of(const Fetch& fetch);
bool uses_sampler(Opcode opcode);
bool uses_texture(Opcode opcode);

// What a program uses.
struct Summary {
  struct Vectors {
    std::set<uint32_t> direct;
    bool is_indexed = false;
  };

  Vectors gprs_read;
  Vectors gprs_written;
  Vectors uniform_registers;
  std::map<uint32_t, Vectors> uniform_blocks;
  std::set<std::pair<uint32_t, uint32_t>> samplings;  // a texture and a sampler
  std::set<uint32_t> textures;
  std::set<uint32_t> buffers;
  std::map<uint32_t, std::bitset<kSlotNames.size()>> forwarded;  // by group: the slots that the next reads as PV or PS
};

Summary summarize(const Linear& linear);

}  // namespace lanewise::latte
