// Says which bytes of device memory nothing has written. The record hangs off the table of allocations, and is made
// when a tool first marks some of an allocation's bytes as unwritten. All other memory counts as written.
//
// Any thread may call these functions, and none of them waits for a running dispatch.
#pragma once

#include <atomic>
#include <memory>

#include "support/lines.h"
#include "support/reserved_memory.h"

namespace lanewise {

// Has a bit for each byte of one allocation, which is set once that byte is written. All start clear.
class WrittenBits {
 public:
  explicit WrittenBits(std::span<const std::byte> bytes);

  std::span<const std::byte> bytes() const { return bytes_; }
  // Instrumented code finds the bit for an address in the byte at `address / 8 + distance()`. It may load 8 bytes
  // there.
  uint64_t distance() const { return std::bit_cast<uint64_t>(lines_.data()) - (first_line_ * sizeof(ByteMask)); }

  // The lines and the addresses below must be the allocation's.
  ByteMask get(uint64_t line) const { return word(line).load(std::memory_order_relaxed); }
  void set(uint64_t line, ByteMask mask) {
    if ((mask & ~get(line)) != 0) word(line).fetch_or(mask, std::memory_order_relaxed);
  }
  void clear(uint64_t line, ByteMask mask);
  // Returns the first address from `begin` on whose byte is not as `is_written` says, or `end` if there is none.
  uint64_t skip(uint64_t begin, uint64_t end, bool is_written);

 private:
  std::atomic_ref<ByteMask> word(uint64_t line) const { return std::atomic_ref(lines_[line - first_line_]); }
  bool is_page_written(uint64_t page);

  std::span<const std::byte> bytes_;
  uint64_t first_line_;  // This is the first line of a page.
  // A small allocation keeps its bits on the heap, as a process may have only so many mappings.
  std::vector<ByteMask> on_heap_;
  ReservedMemory reserved_;
  std::span<ByteMask> lines_;
  // This remembers the pages that have been found wholly written, so that each is scanned only once.
  std::vector<std::atomic<bool>> is_page_written_;
};

// Returns the record of the allocation that holds this address, or null if it has none.
std::shared_ptr<WrittenBits> written_bits_at(uint64_t address);

// The bytes that the functions below take must lie in one allocation, or in none.
void mark_unwritten(std::span<const std::byte> bytes);
void mark_written(std::span<const std::byte> bytes);
// Makes each byte of `to` written or unwritten as the same byte of `from` is. The two may overlap.
void copy_unwritten(std::span<const std::byte> from, std::span<const std::byte> to);

// Returns the unwritten bytes among these, in order.
std::vector<std::span<std::byte>> unwritten_runs(std::span<const std::byte> bytes);
// Returns these bytes from their first unwritten one on. The result is empty if all are written.
std::span<const std::byte> from_first_unwritten(std::span<const std::byte> bytes);
inline bool has_unwritten(std::span<const std::byte> bytes) { return !from_first_unwritten(bytes).empty(); }
bool is_all_unwritten(std::span<const std::byte> bytes);

}  // namespace lanewise
