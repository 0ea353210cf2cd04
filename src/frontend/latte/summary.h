// Summarises the registers, uniforms, textures and buffers that a program uses.
#pragma once

#include <bitset>
#include <set>

#include "frontend/latte/linear.h"

namespace lanewise::latte {

// These are the first buffer ids of the uniform blocks and of the vertex attributes.
inline constexpr uint32_t kFirstBlockBuffer = 128;
inline constexpr uint32_t kFirstAttributeBuffer = 160;
inline constexpr uint32_t kBuffersOfEachKind = 16;

// Returns the uniform block that a fetch from a buffer reads, if any. LLVM's output numbers the blocks from 0 instead
// of from kFirstBlockBuffer, so both are accepted.
std::optional<uint32_t> block_of(const Fetch& fetch);

// Lists the registers, uniforms, textures and buffers that a program uses.
struct Summary {
  // Lists the four-channel registers that are named by number, and says whether any is reached through an index.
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
  // For each group, this has the slots that the next group reads as PV or PS.
  std::map<uint32_t, std::bitset<kSlotNames.size()>> forwarded;
};

Summary summarize(const Linear& linear);

}  // namespace lanewise::latte
