#include "support/cleared_block.h"

#include <sys/mman.h>

#include <cstdlib>

namespace lanewise {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
// Blocks of this size and more are mapped directly. calloc would map them too, but it writes to every page when
// MALLOC_PERTURB_ is set, as it is under `lanewise check`.
constexpr size_t kSmallestMapped = size_t{32} << 20;

}  // namespace

void ClearedBlock::Release::operator()(void* block) const {
  if (mapped_bytes != 0) {
    munmap(block, mapped_bytes);
  } else {
    std::free(block);
  }
}

ClearedBlock::ClearedBlock(size_t size, size_t alignment) {
  // Shaders often stride through large buffers. Huge pages save them most of the TLB misses.
  const bool is_huge = size >= kHugePage;
  if (is_huge) alignment = kHugePage;
  size_t space = size + alignment;
  if (size < kSmallestMapped) {
    block_ = {std::calloc(space, 1), Release{0}};
  } else if (void* pages = mmap(nullptr, space, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
             pages != MAP_FAILED) {
    block_ = {pages, Release{space}};
  }
  void* start = block_.get();
  if (start == nullptr) return;
  data_ = static_cast<std::byte*>(std::align(alignment, size, start, space));
  if (is_huge) madvise(data_, size, MADV_HUGEPAGE);
}

}  // namespace lanewise
