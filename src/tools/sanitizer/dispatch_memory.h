#pragma once

#include "engine/kernel.h"
#include "runtime/unwritten.h"
#include "tools/touches.h"

namespace lanewise::sanitizer {

// Knows the memory that one dispatch can reach. Any thread may use it.
class DispatchMemory {
 public:
  // Says which memory the shader's pointers may point into, when it has some that cannot be traced.
  struct Pointers {
    bool reach_addressable_buffers = false;
    bool reach_descriptors = false;
  };

  // `sink` may be null.
  DispatchMemory(const Interface& interface, const Dispatch& dispatch, Pointers pointers, TouchSink* sink);

  // Returns the bytes behind each of a resource's descriptors. With no resource, it returns the buffers that pointers
  // may point into, in order, and with those that overlap joined. The bytes may have been freed.
  std::span<const std::span<std::byte>> extents(std::optional<uint32_t> resource) const {
    return resource ? extents_[*resource] : reachable_;
  }
  // Returns the buffer that a pointer may point into and that holds these bytes.
  std::optional<std::span<std::byte>> find_reachable(uint64_t address, uint32_t bytes) const;
  // Names a byte for a message, as in "at byte 8" or "at texel (3, 4, 0)".
  std::string name_of_byte(std::optional<uint32_t> resource, uint64_t address) const;

  // Returns whether the shader could read an unwritten byte there, once the host's own writes have been allowed for.
  bool may_be_unwritten(std::optional<uint32_t> resource) const;
  void find_host_writes(std::span<const std::byte> bytes) const;
  // Returns the record for these bytes, or null if all are written. It lasts as long as this object.
  std::shared_ptr<WrittenBits> written_bits_of(std::span<const std::byte> bytes) const;

 private:
  bool has_unwritten_after_host(std::span<const std::byte> bytes) const;

  const Interface& interface_;
  const Dispatch& dispatch_;
  TouchSink* sink_;
  std::vector<std::vector<std::span<std::byte>>> extents_;
  std::vector<std::span<std::byte>> reachable_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<uint64_t, uint64_t>, std::shared_ptr<WrittenBits>> written_bits_;  // by start and end
};

// If some of the bytes have been freed, returns words such as "memory 'vertices', which has been freed".
std::optional<std::string> name_of_freed(std::span<const std::byte> bytes);

}  // namespace lanewise::sanitizer
