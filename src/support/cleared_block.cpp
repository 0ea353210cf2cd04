#include "support/cleared_block.h"

#include <sys/mman.h>

namespace lanewise {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

}  // namespace

ClearedBlock::ClearedBlock(size_t size, size_t alignment) {
  // Shaders stride through memory, and with small pages they would wait for its translation.
  const bool is_huge = size >= kHugePage;
  if (is_huge) alignment = kHugePage;
  size_t space = size + alignment;
  block_.reset(std::calloc(space, 1));
  void* start = block_.get();
  if (start == nullptr) return;
  data_ = static_cast<std::byte*>(std::align(alignment, size, start, space));
  if (is_huge) madvise(data_, size, MADV_HUGEPAGE);
}

}  // namespace lanewise
