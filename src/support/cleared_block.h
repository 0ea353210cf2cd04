#pragma once

#include <cstddef>
#include <memory>

namespace lanewise {

// Device memory. It is zeroed, so that a shader that reads what nobody wrote does the same on every run. No page of a
// large block is touched.
class ClearedBlock {
 public:
  ClearedBlock() = default;
  ClearedBlock(size_t size, size_t alignment);

  // Null if there was no memory.
  std::byte* data() const { return data_; }

 private:
  struct Release {
    size_t mapped_bytes;  // 0 if it came from calloc
    void operator()(void* block) const;
  };

  std::unique_ptr<void, Release> block_;
  std::byte* data_ = nullptr;
};

}  // namespace lanewise
