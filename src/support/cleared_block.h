// Allocates the zeroed memory that shaders see as device memory.
#pragma once

#include <cstddef>
#include <memory>

namespace lanewise {

// Owns a block of zeroed memory, so that a shader that reads what nobody wrote behaves the same on every run. A large
// block's pages take no physical memory until they are used.
class ClearedBlock {
 public:
  ClearedBlock() = default;
  ClearedBlock(size_t size, size_t alignment);

  // Returns null if the allocation failed.
  std::byte* data() const { return data_; }

 private:
  // Frees a block in the way that matches how it was allocated.
  struct Release {
    size_t mapped_bytes;  // This is 0 if the block came from calloc.
    void operator()(void* block) const;
  };

  std::unique_ptr<void, Release> block_;
  std::byte* data_ = nullptr;
};

}  // namespace lanewise
