#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace lanewise {

// Owns a range of zeroed virtual memory, in which only the pages that are touched take any room.
class ReservedMemory {
 public:
  ReservedMemory() = default;
  explicit ReservedMemory(uint64_t size);

  std::byte* data() const { return pages_.get(); }
  uint64_t size() const { return pages_ ? pages_.get_deleter().size : 0; }

 private:
  struct Unmap {
    uint64_t size;
    void operator()(std::byte* pages) const;
  };

  std::unique_ptr<std::byte, Unmap> pages_;
};

}  // namespace lanewise
