// The memory that one dispatch can reach: its descriptors, its push constants, and the buffers that have addresses.
#pragma once

#include <bit>
#include <functional>

#include "abi/image_state.h"
#include "engine/kernel.h"

namespace lanewise::sanitizer {

inline uint64_t start_of(std::span<const std::byte> bytes) { return std::bit_cast<uint64_t>(bytes.data()); }
inline uint64_t end_of(std::span<const std::byte> bytes) { return start_of(bytes) + bytes.size(); }

// Describes one buffer or image that a dispatch can reach.
struct MemoryRegion {
  // A descriptor that the dispatch does not use may be stale, so these may have been freed.
  std::span<std::byte> bytes;
  const Resource* resource = nullptr;
  const ImageState* image = nullptr;
  std::string name;  // the debug name of a buffer that is reached by address

  std::string label() const;
};

// The descriptors come first, in the order of the resources and their elements. The push constants follow, and then the
// addressable buffers in order of address.
class Regions {
 public:
  Regions(const Interface& interface, const Dispatch& dispatch);
  Regions(const Regions&) = delete;
  Regions& operator=(const Regions&) = delete;
  ~Regions() = default;

  size_t size() const { return regions_.size(); }
  const MemoryRegion& operator[](size_t index) const { return regions_[index]; }
  size_t of_push_constants() const { return first_addressable_ - 1; }
  bool is_addressable(size_t index) const { return index >= first_addressable_; }
  bool has_addressables() const { return size() > first_addressable_; }

  // These find a buffer that holds all of the bytes. With no bytes, the address may be that of its end.
  std::optional<size_t> find_addressable(uint64_t address, uint32_t bytes) const;
  std::optional<size_t> find_descriptor(uint64_t address, uint32_t bytes,
                                        const std::function<bool(size_t)>& is_candidate) const;

 private:
  std::vector<std::byte> push_constants_;
  std::vector<MemoryRegion> regions_;
  size_t first_addressable_ = 0;
};

// The bytes that one row of a level has.
size_t row_bytes(const ImageState& image, const ImageState::Level& level);

}  // namespace lanewise::sanitizer
