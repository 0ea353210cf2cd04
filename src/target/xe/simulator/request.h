// What a message asks for, whichever unit it goes to.
#pragma once

#include "target/machine/simulation/atomics.h"
#include "target/xe/isa/instruction.h"

namespace lanewise::xe::sim {

// Says which memory a message reaches, and how it is addressed.
enum class Space : uint8_t {
  surface,
  shared,
  global,
  stateless,        // 32-bit addresses, which reach the indirect data and Tiger Lake's scratch
  scratch_rows,     // HDC's own message for spills, whose header says where the scratch is
  scratch_surface,  // DG2's scratch, whose surface a0 names
};

// A decoded message. Its offsets count bytes in the two payloads, laid end to end.
struct Request {
  enum class Kind : uint8_t { load, store, atomic, fence, barrier, end_of_thread };

  Kind kind = Kind::load;
  Space space = Space::global;
  uint32_t surface = 0;
  bool has_header = false;
  bool returns = false;

  uint32_t address_offset = 0;
  uint32_t address_bytes = 4;  // 0 if there is only `displacement`
  uint32_t address_scale = 1;
  uint32_t displacement = 0;
  uint32_t alignment = 1;

  // A block has one address, and its elements lie side by side in the registers.
  bool is_block = false;
  bool masks_elements = false;  // each element of a block is stored only if its channel is on
  bool leaves_junk = false;     // a load leaves junk above an element that is narrower than its slot
  uint32_t element_bytes = 4;
  uint64_t elements = 1;  // a bit for each element that is accessed
  uint32_t data_offset = 0;
  uint32_t slot_bytes = 4;     // from one channel's element to the next channel's
  uint32_t element_pitch = 0;  // from one of a channel's elements to its next

  atomics::AtomicOperation atomic;
};

// These throw an Objection for a message that the chip lacks, or that has the wrong lengths.
Request decode_request(const Message& message, uint32_t channels, Chip chip);
Request decode_hdc(const Message& message, uint32_t channels, Chip chip);
Request decode_lsc(const Message& message, uint32_t channels, Chip chip);
void require_known_message(bool is_known, Chip chip);

}  // namespace lanewise::xe::sim
