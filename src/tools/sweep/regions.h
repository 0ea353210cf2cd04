// The memory that one dispatch can reach: its descriptors, its push constants, and the buffers that have addresses.
#pragma once

#include <bit>
#include <functional>

#include "abi/image_state.h"
#include "engine/kernel.h"

namespace lanewise::sweep {

inline uint64_t start_of(std::span<const std::byte> bytes) { return std::bit_cast<uint64_t>(bytes.data()); }
inline uint64_t end_of(std::span<const std::byte> bytes) { return start_of(bytes) + bytes.size(); }

// Describes one piece of memory that a dispatch can reach, such as a buffer, an image or the push constants.
struct MemoryRegion {
  std::span<std::byte> bytes;
  const Resource* resource = nullptr;
  const ImageState* image = nullptr;
  std::string name;  // the debug name of a buffer that is reached by address

  std::string label() const;
};

// Lists the regions of memory that one dispatch can reach. The descriptors come first, in the order of the resources
// and their elements. The push constants follow, and then the buffers that have device addresses, in order of address.
class Regions {
 public:
  Regions(const Interface& interface, const Dispatch& dispatch);
  Regions(const Regions&) = delete;
  Regions& operator=(const Regions&) = delete;
  ~Regions() = default;

  // Returns the descriptors of each resource. One whose memory has been freed is replaced by a null descriptor.
  std::span<const std::vector<Descriptor>> descriptors() const { return descriptors_; }
  size_t size() const { return regions_.size(); }
  const MemoryRegion& operator[](size_t index) const { return regions_[index]; }
  size_t of_push_constants() const { return first_addressable_ - 1; }
  bool is_addressable(size_t index) const { return index >= first_addressable_; }
  bool has_addressables() const { return size() > first_addressable_; }

  // These two return the index of a buffer that contains the `bytes` bytes at `address`. If `bytes` is 0, an address
  // just past the buffer's last byte matches too.
  std::optional<size_t> find_addressable(uint64_t address, uint32_t bytes) const;
  std::optional<size_t> find_buffer(uint64_t address, uint32_t bytes,
                                    const std::function<bool(size_t)>& is_candidate) const;
  // Returns the index of the image whose ImageState is at this address.
  std::optional<size_t> find_image(uint64_t state) const;

 private:
  std::vector<std::vector<Descriptor>> descriptors_;
  std::vector<std::byte> push_constants_;
  std::vector<MemoryRegion> regions_;
  size_t first_addressable_ = 0;
};

}  // namespace lanewise::sweep
