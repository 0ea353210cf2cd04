#include "support/reserved_memory.h"

#include <sys/mman.h>

#include "support/error.h"

namespace lanewise {

ReservedMemory::ReservedMemory(uint64_t size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) fail("the sanitizer cannot reserve {} bytes of shadow memory", size);
  pages_ = {static_cast<std::byte*>(pages), Unmap{size}};
}

void ReservedMemory::Unmap::operator()(std::byte* pages) const { munmap(pages, size); }

}  // namespace lanewise
