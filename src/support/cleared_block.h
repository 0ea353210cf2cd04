#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace lanewise {

// Device memory. It is zeroed, so that a shader that reads what nobody wrote does the same on every run. calloc touches
// no page of a large block.
class ClearedBlock {
 public:
  ClearedBlock() = default;
  ClearedBlock(size_t size, size_t alignment);

  // Null if there was no memory.
  std::byte* data() const { return data_; }

 private:
  std::unique_ptr<void, decltype(&std::free)> block_{nullptr, std::free};
  std::byte* data_ = nullptr;
};

}  // namespace lanewise
