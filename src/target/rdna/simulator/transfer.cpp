#include "target/rdna/simulator/transfer.h"

namespace lanewise::rdna::sim {
namespace {

bool is_aligned(const Place& place, size_t alignment) {
  return (reinterpret_cast<uintptr_t>(place.pointer) | place.bytes) % alignment == 0;
}

void copy_scratch(const Place& place, std::byte* value, Direction direction, uint32_t wave_size) {
  std::byte* memory = place.pointer;
  for (std::byte& byte : std::span(value, place.bytes)) {
    if (direction == Direction::load) {
      byte = *memory;
    } else {
      *memory = byte;
    }
    // Scratch interleaves the lanes' words, so at the end of a word this skips one word for each other lane.
    if (reinterpret_cast<uintptr_t>(++memory) % 4 == 0) memory += size_t{4} * (wave_size - 1);
  }
}

void copy(const Wave& wave, const Place& place, std::span<uint32_t> words, Direction direction) {
  std::byte* value = std::as_writable_bytes(words).data();
  if (place.space == Space::scratch) return copy_scratch(place, value, direction, wave.gpu().wave_size);
  copy_untorn({place.pointer, place.bytes}, value, direction);
}

void load(Wave& wave, const MemoryOperation& operation, const Place& place, uint32_t lane, Register result) {
  std::array<uint32_t, 4> words{};
  copy(wave, place, words, Direction::load);
  if (operation.is_signed) words[0] = static_cast<uint32_t>(sign_extend(words[0], 8 * operation.bytes));
  if (operation.half == MemoryOperation::Half::low)
    words[0] = (wave.lane(result, lane) & 0xffff0000) | (words[0] & 0xffff);
  if (operation.half == MemoryOperation::Half::high) words[0] = (wave.lane(result, lane) & 0xffff) | words[0] << 16;
  for (uint32_t word = 0; 4 * word < operation.bytes; ++word) wave.lane(result + word, lane) = words[word];
}

void store(Wave& wave, const MemoryOperation& operation, const Place& place, uint32_t lane, Register data) {
  std::array<uint32_t, 4> words{};
  for (uint32_t word = 0; 4 * word < operation.bytes; ++word) words[word] = wave.lane(data + word, lane);
  if (operation.half == MemoryOperation::Half::high) words[0] >>= 16;
  copy(wave, place, words, Direction::store);
}

void apply_atomic(Wave& wave, const Step& step, const Place& place, uint32_t lane, Register data, Register expected) {
  const MemoryOperation& operation = step.semantics->memory;
  const bool is_wide = operation.bytes == 8;
  const auto value_of = [&](Register low) {
    return wave.lane(low, lane) | (is_wide ? uint64_t{wave.lane(low + 1, lane)} << 32 : 0);
  };
  uint64_t old = 0;
  if (place.bytes == operation.bytes) {
    if (place.space == Space::scratch) object("scratch has no atomics");
    if (!is_aligned(place, operation.bytes)) object("lane {}'s atomic is not aligned to its size", lane);
    const uint64_t operand = value_of(data);
    const uint64_t first = operation.compares() ? value_of(expected) : operand;
    old = update_atomically({place.pointer, place.bytes}, [&](uint64_t value) {
      return operation.atomic.update(value, first, operand, 8 * place.bytes);
    });
  }
  if (step.result().is_off()) return;
  for (uint32_t word = 0; 4 * word < operation.bytes; ++word)
    wave.lane(step.result().reg() + word, lane) = field(old, 32 * word, 32);
}

void record(Wave& wave, const Step& step, std::span<const Place> places, uint64_t lanes) {
  std::optional<Visibility>& visibility = wave.shared.visibility;
  if (!visibility) return;
  const Ticket& ticket = wave.waits.latest();
  // A global access needs a wait before a barrier only if the workgroup spans two compute units. Waves on one unit
  // share a cache, which keeps their accesses in order, so there the access gets an empty ticket and counts as
  // finished.
  const Ticket global = wave.program.descriptor.spans_two_cus ? Ticket{ticket.vm, ticket.vs} : Ticket();
  for (const Space space : {Space::global, Space::lds}) {
    if (space == Space::global ? step.format == Format::ds : ticket.lds == 0) continue;
    Access access{&step, wave.index, space == Space::lds ? Ticket{.lds = ticket.lds} : global,
                  Footprint(step.semantics->memory.bytes)};
    for_each_lane(lanes, [&](uint32_t lane) {
      if (places[lane].space == space && places[lane].bytes != 0) access.footprint.add(places[lane].pointer);
    });
    if (!access.footprint.is_empty()) visibility->record(access, wave.waits);
  }
}

}  // namespace

Place in_host(uint64_t address, uint32_t bytes) { return {host_pointer(address), bytes, Space::global}; }

Place in_lds(const Wave& wave, uint32_t address, uint32_t bytes) {
  const std::span<std::byte> lds = wave.shared.lds;
  if (uint64_t{address} + bytes > lds.size())
    object("{} bytes at {:#x} are outside the {} bytes of LDS", bytes, address, lds.size());
  return {&lds[address], bytes, Space::lds};
}

Place in_scratch(const Wave& wave, uint32_t lane, uint64_t address, uint32_t bytes) {
  const uint32_t lanes = wave.gpu().wave_size;
  const size_t size = wave.scratch.size() / lanes;
  if (address > size || address + bytes > size)
    object("{} bytes at {:#x} are outside a lane's {} bytes of scratch", bytes, address, size);
  return {&wave.scratch[(address / 4 * lanes + lane) * 4 + address % 4], bytes, Space::scratch};
}

void transfer(Wave& wave, const Step& step, const Places& places, Register data, Register expected) {
  const MemoryOperation& operation = step.semantics->memory;
  const uint64_t lanes = wave.exec();
  record(wave, step, places, lanes);
  if (operation.atomic.update != nullptr) {
    for_each_lane(lanes, [&](uint32_t lane) { apply_atomic(wave, step, places[lane], lane, data, expected); });
  } else if (has(step.opcode(), Trait::stores)) {
    for_each_lane(lanes, [&](uint32_t lane) { store(wave, operation, places[lane], lane, data); });
  } else {
    for_each_lane(lanes, [&](uint32_t lane) { load(wave, operation, places[lane], lane, data); });
  }
}

void load_scalars(Wave& wave, const Step& step, const Place& place) {
  record(wave, step, {&place, 1}, 1);
  std::array<uint32_t, 16> words{};
  copy(wave, place, words, Direction::load);
  if (step.result() == Register::null) return;
  for (uint32_t word = 0; 4 * word < step.semantics->memory.bytes; ++word)
    wave.write(step.result().reg() + word, words[word]);
}

}  // namespace lanewise::rdna::sim
