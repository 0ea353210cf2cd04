// Memory access for the simulators. A simulated device's memory is the host's, and workgroups on other threads may be
// using it at the same time.
#pragma once

#include <atomic>
#include <cstring>
#include <span>
#include <vector>

#include "support/bits.h"
#include "target/machine/simulation/fault.h"

namespace lanewise {

// Uninitialised registers and memory hold this value. A 64-bit pointer with it in both halves is not a valid host
// address, so host_pointer() catches its use.
inline constexpr uint32_t kJunk = 0xdeadbeef;

// Owns simulated memory that starts filled with a junk pattern, so that code cannot rely on zeros.
class JunkMemory {
 public:
  explicit JunkMemory(size_t bytes)
      : words_(divide_up(bytes, sizeof(uint64_t)), uint64_t{kJunk} << 32 | kJunk), size_(bytes) {}
  std::span<std::byte> bytes() { return std::as_writable_bytes(std::span(words_)).first(size_); }
  uint64_t address() const { return reinterpret_cast<uintptr_t>(words_.data()); }

 private:
  std::vector<uint64_t> words_;
  size_t size_;
};

// Throws an Objection for a junk or null pointer, before the host would fault on it.
inline std::byte* host_pointer(uint64_t address) {
  if (address < 1 << 16 || address >= uint64_t{1} << 48) object("{:#x} is not an address of global memory", address);
  return reinterpret_cast<std::byte*>(address);
}

// Adds the address of the constants to the 64-bit value at each of these offsets in them, as a loader would.
inline void relocate(std::byte* constants, std::span<const uint32_t> places) {
  for (const uint32_t place : places) {
    uint64_t address = 0;
    std::memcpy(&address, constants + place, sizeof address);
    address += reinterpret_cast<uintptr_t>(constants);
    std::memcpy(constants + place, &address, sizeof address);
  }
}

enum class Direction : uint8_t { load, store };

template <class Word>
void copy_words(std::span<std::byte> memory, std::byte* value, Direction direction) {
  for (size_t offset = 0; offset < memory.size(); offset += sizeof(Word)) {
    const std::atomic_ref<Word> shared(*reinterpret_cast<Word*>(&memory[offset]));
    Word word = 0;
    if (direction == Direction::load) {
      word = shared.load(std::memory_order_acquire);
      std::memcpy(value + offset, &word, sizeof word);
    } else {
      std::memcpy(&word, value + offset, sizeof word);
      shared.store(word, std::memory_order_release);
    }
  }
}

// Loads `value` from `memory`, or stores it there, by atomic accesses of the widest size that the alignment allows.
// Another workgroup that polls the memory with ordinary loads therefore never sees a half-written word.
inline void copy_untorn(std::span<std::byte> memory, std::byte* value, Direction direction) {
  const uintptr_t ends = reinterpret_cast<uintptr_t>(memory.data()) | memory.size();
  if (ends % 8 == 0) return copy_words<uint64_t>(memory, value, direction);
  if (ends % 4 == 0) return copy_words<uint32_t>(memory, value, direction);
  if (ends % 2 == 0) return copy_words<uint16_t>(memory, value, direction);
  copy_words<uint8_t>(memory, value, direction);
}

// Replaces 4 or 8 aligned bytes with `update` of their value, and returns the old value.
template <class Update>
uint64_t update_atomically(std::span<std::byte> memory, Update update) {
  const auto apply = [&]<class Word>(Word* pointer) -> uint64_t {
    const std::atomic_ref<Word> shared(*pointer);
    Word old = shared.load();
    while (!shared.compare_exchange_weak(old, static_cast<Word>(update(uint64_t{old})))) {
    }
    return old;
  };
  return memory.size() == 8 ? apply(reinterpret_cast<uint64_t*>(memory.data()))
                            : apply(reinterpret_cast<uint32_t*>(memory.data()));
}

}  // namespace lanewise
