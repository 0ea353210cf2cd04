// Defines shadow memory, which remembers the accesses that a later one could race with. It describes a whole line of 64
// bytes at once. Neighbouring invocations mostly touch neighbouring bytes, so one entry usually serves all of a line.
#pragma once

#include <atomic>

#include "support/page_table.h"
#include "tools/sanitizer/races/pool.h"
#include "tools/sanitizer/races/race.h"

namespace lanewise::sanitizer {

// Says which party touched each byte of a line, by a rule.
struct Owners {
  static Owners only(Party party) { return {static_cast<uint16_t>(party.code())}; }

  Party operator[](unsigned byte) const { return Party(stride == 0 ? first : first + ((byte + phase) / stride)); }
  bool operator==(const Owners&) const = default;

  uint16_t first = 0;  // This is the code of byte 0's owner. It may wrap around, if that byte was not touched.
  uint8_t stride = 0;  // Each invocation has this many bytes, and the next one follows. With 0, there is one owner.
  uint8_t phase = 0;   // Byte 0 is this far into its owner's bytes.
};

using OwnerTable = std::array<Party, kLineBytes>;
using LineValues = std::array<std::byte, kLineBytes>;
struct ShadowThread;

// Remembers what one access of the shader did to one line, in one workgroup, between two synchronisations.
struct ShadowEntry {
  Party owner(unsigned byte) const { return table != nullptr ? (*table)[byte] : owners[byte]; }

  ByteMask bytes = 0;
  ShadowEntry* next = nullptr;
  const TracedAccess* access = nullptr;
  uint64_t time = 0;
  uint32_t workgroup = 0;
  Owners owners;
  OwnerTable* table = nullptr;  // If the owners follow no rule, they are here.
  const ShadowThread* thread = nullptr;
};

// The lists have the newest entry first. There are three so that reads need not be compared with reads, nor atomics
// with atomics.
struct ShadowLine {
  ShadowEntry* reads = nullptr;
  ShadowEntry* writes = nullptr;  // This also has the atomics whose scope is too narrow for the next list.
  ShadowEntry* atomics = nullptr;
  LineValues* values = nullptr;  // This has the last value that a plain store gave each byte.
};

using PageOfLines = std::array<ShadowLine, kLinesInPage>;

struct ShadowPage {
  SpinLock lock;
  PageOfLines* lines = nullptr;
};

// Holds the shadow memory that one thread has allocated.
struct ShadowThread {
  Pool<ShadowEntry> entries;
  Pool<OwnerTable> tables;
  Pool<LineValues> values;
  Pool<PageOfLines> pages;
  // This is the workgroup that the thread is running, so any other that it has run is over. Other threads read it.
  alignas(kLineBytes) std::atomic<uint32_t> workgroup = 0;
};

}  // namespace lanewise::sanitizer
