#include "engine/rdna/transfer.h"

#include <atomic>
#include <cstring>

namespace lanewise::rdna::sim {
namespace {

// No process has memory outside these, so junk and null pointers are caught before the host faults.
constexpr uint64_t kLowestAddress = 1 << 16;
constexpr uint64_t kAddressLimit = uint64_t{1} << 48;

enum class Direction : uint8_t { load, store };

bool is_aligned(const Place& place, size_t alignment) {
  return (reinterpret_cast<uintptr_t>(place.pointer) | place.bytes) % alignment == 0;
}

// Workgroups on other threads may poll these words with ordinary loads, as they would on the chip.
template <class Word>
void copy_words(const Place& place, std::byte* value, Direction direction) {
  for (uint32_t offset = 0; offset < place.bytes; offset += sizeof(Word)) {
    const std::atomic_ref<Word> memory(*reinterpret_cast<Word*>(place.pointer + offset));
    Word word = 0;
    if (direction == Direction::load) {
      word = memory.load(std::memory_order_acquire);
      std::memcpy(value + offset, &word, sizeof word);
    } else {
      std::memcpy(&word, value + offset, sizeof word);
      memory.store(word, std::memory_order_release);
    }
  }
}

void copy_scratch(const Place& place, std::byte* value, Direction direction, uint32_t wave_size) {
  std::byte* memory = place.pointer;
  for (std::byte& byte : std::span(value, place.bytes)) {
    (direction == Direction::load ? byte : *memory) = direction == Direction::load ? *memory : byte;
    // The other lanes' words come between this lane's.
    if (reinterpret_cast<uintptr_t>(++memory) % 4 == 0) memory += size_t{4} * (wave_size - 1);
  }
}

void copy(const Wave& wave, const Place& place, std::span<uint32_t> words, Direction direction) {
  std::byte* value = std::as_writable_bytes(words).data();
  if (place.space == Space::scratch) return copy_scratch(place, value, direction, wave.gpu().wave_size);
  if (is_aligned(place, 8)) return copy_words<uint64_t>(place, value, direction);
  if (is_aligned(place, 4)) return copy_words<uint32_t>(place, value, direction);
  if (is_aligned(place, 2)) return copy_words<uint16_t>(place, value, direction);
  copy_words<uint8_t>(place, value, direction);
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

template <class Word>
uint64_t update(const MemoryOperation& operation, std::byte* pointer, uint64_t data, uint64_t expected) {
  const std::atomic_ref<Word> memory(*reinterpret_cast<Word*>(pointer));
  Word old = memory.load();
  while (
      !memory.compare_exchange_weak(old, static_cast<Word>(operation.atomic(old, data, expected, 8 * sizeof(Word))))) {
  }
  return old;
}

void apply_atomic(Wave& wave, const Step& step, const Place& place, uint32_t lane, Register data, Register expected) {
  const MemoryOperation& operation = step.semantics->memory;
  const bool is_wide = operation.bytes == 8;
  const auto value_of = [&](Register first) {
    return wave.lane(first, lane) | (is_wide ? uint64_t{wave.lane(first + 1, lane)} << 32 : 0);
  };
  uint64_t old = 0;
  if (place.bytes == operation.bytes) {
    if (place.space == Space::scratch) object("scratch has no atomics");
    if (!is_aligned(place, operation.bytes)) object("lane {}'s atomic is not aligned to its size", lane);
    old = (is_wide ? update<uint64_t> : update<uint32_t>)(operation, place.pointer, value_of(data),
                                                          operation.compares ? value_of(expected) : 0);
  }
  if (step.result().is_off()) return;
  for (uint32_t word = 0; 4 * word < operation.bytes; ++word)
    wave.lane(step.result().reg() + word, lane) = field(old, 32 * word, 32);
}

void record(Wave& wave, const Step& step, std::span<const Place> places, uint64_t lanes) {
  std::optional<Visibility>& visibility = wave.shared.visibility;
  if (!visibility) return;
  const Ticket& ticket = wave.waits.latest();
  // Waves on one compute unit share a cache, which keeps their accesses in order with no wait.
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

Place in_host(uint64_t address, uint32_t bytes) {
  if (address < kLowestAddress || address >= kAddressLimit) object("{:#x} is not an address of global memory", address);
  return {reinterpret_cast<std::byte*>(address), bytes, Space::global};
}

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
  if (operation.atomic != nullptr) {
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
