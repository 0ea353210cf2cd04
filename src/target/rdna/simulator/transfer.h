// Moves data between registers and memory, once each lane's address is known.
#pragma once

#include "target/rdna/simulator/semantics.h"
#include "target/rdna/simulator/wave.h"

namespace lanewise::rdna::sim {

enum class Space : uint8_t { global, lds, scratch };

// Where one lane's access lands. Bytes past `bytes` are out of a buffer's range: they read as 0, and are not written.
struct Place {
  std::byte* pointer = nullptr;
  uint32_t bytes = 0;
  Space space = Space::global;
};
using Places = std::array<Place, 64>;

// These throw an Objection if the address is outside its memory.
Place in_host(uint64_t address, uint32_t bytes);
Place in_lds(const Wave& wave, uint32_t address, uint32_t bytes);
Place in_scratch(const Wave& wave, uint32_t lane, uint64_t address, uint32_t bytes);

// `data` is the first register to load or store, or an atomic's operand. `expected` is for compare-and-swap.
void transfer(Wave& wave, const Step& step, const Places& places, Register data, Register expected = {});
void load_scalars(Wave& wave, const Step& step, const Place& place);

}  // namespace lanewise::rdna::sim
