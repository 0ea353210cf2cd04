// What the Vulkan driver has allocated, and which of its buffers a shader may reach by address, with no descriptor.
#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

namespace lanewise::sanitizer {

void add_allocation(std::span<std::byte> bytes);
// The buffers in it can no longer be reached either.
void remove_allocation(const std::byte* start);
void add_addressable(const void* owner, std::span<std::byte> bytes);
void remove_addressable(const void* owner);

// In order of address. Those that overlap are joined.
std::vector<std::span<std::byte>> addressable_ranges();

// While this lives, no allocation is freed.
class HeldAllocations {
 public:
  HeldAllocations();

  bool contain(std::span<const std::byte> bytes) const;

 private:
  std::unique_lock<std::mutex> lock_;
};

}  // namespace lanewise::sanitizer
