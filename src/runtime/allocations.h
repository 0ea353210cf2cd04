// The table of all the memory that a driver has given to its program. Tools use it to find out what an address points
// to, and whether that memory still exists.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "support/cleared_block.h"

namespace lanewise {

class WrittenBits;

// An Allocation is the table's entry for one object of the API, and is a member of that object. It leaves the table
// when it is destroyed, so it must be destroyed before its memory is freed.
class Allocation {
 public:
  explicit Allocation(const void* owner) : owner_(owner) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  // Adds this entry to the table, for memory that belongs to the owner. If `storage` holds that memory, the table may
  // take it over when the entry is destroyed (see LockedAllocations::start_quarantine).
  void enter(std::span<std::byte> bytes, ClearedBlock* storage = nullptr);
  // Adds this entry to the table, for a buffer that lies within another allocation and that shaders can reach through
  // its address. The entry is also removed when the enclosing allocation is destroyed.
  void enter_as_addressable(std::span<std::byte> bytes);
  void rename(std::string name);

  const void* owner() const { return owner_; }
  std::span<std::byte> bytes() const { return bytes_; }
  // Returns the name that the program gave for debugging, or an empty string.
  const std::string& name() const { return name_; }

 private:
  const void* owner_;
  std::span<std::byte> bytes_;
  std::string name_;
  ClearedBlock* storage_ = nullptr;
};

// Describes memory that the program has freed, and whose addresses nothing else can have been given.
struct FreedMemory {
  std::span<std::byte> bytes;
  std::string name;
  ClearedBlock storage;
};

// Gives access to the table. While it exists, no allocation can be entered, renamed or freed.
class LockedAllocations {
 public:
  LockedAllocations();

  // Returns the allocation that holds all of these bytes, or null if there is none.
  const Allocation* find(std::span<const std::byte> bytes) const;
  // Returns the buffers that shaders can reach through their addresses, in order of address. They may overlap.
  std::vector<const Allocation*> addressable_buffers() const;

  // From now on the table keeps the addresses of the last few thousand allocations that were freed, though not their
  // pages. A stale pointer or descriptor can then be recognised, and an access through one does no harm.
  void start_quarantine();
  // Returns quarantined memory that has some of these bytes, or null.
  const FreedMemory* find_freed(std::span<const std::byte> bytes) const;

  // runtime/unwritten.h is built on these two. The second makes a record for the allocation that holds the bytes. Both
  // return null if there is no such allocation.
  std::shared_ptr<WrittenBits> written_bits_at(uint64_t address) const;
  std::shared_ptr<WrittenBits> add_written_bits(std::span<const std::byte> bytes);

 private:
  friend Allocation;
  struct Table;

  Table& table_;
  std::scoped_lock<std::mutex> lock_;
};

}  // namespace lanewise
