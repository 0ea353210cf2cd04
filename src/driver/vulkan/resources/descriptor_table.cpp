#include "driver/vulkan/resources/descriptor_table.h"

#include <sys/mman.h>

#include "support/pages.h"

namespace lanewise::vulkan {

DescriptorTable::DescriptorTable(uint32_t size, uint32_t bound) : states_(size) {
  if ((bound - size) * sizeof(Descriptor) < Pages::kPageSize) {
    descriptors_ = {new Descriptor[bound], [](const Descriptor* all) { delete[] all; }};
    return;
  }
  const size_t bytes = bound * sizeof(Descriptor);
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  madvise(pages, bytes, MADV_NOHUGEPAGE);
  descriptors_ = {static_cast<Descriptor*>(pages), [bytes](Descriptor* all) { munmap(all, bytes); }};
}

void DescriptorTable::set(uint32_t index, Descriptor descriptor, std::shared_ptr<void> state) {
  states_.at(index) = std::move(state);
  data()[index] = descriptor;
}

void DescriptorTable::copy(uint32_t index, const DescriptorTable& source, uint32_t source_index) {
  const std::shared_ptr<void>& state = source.states_.at(source_index);
  set(index, source.data()[source_index], state);
}

}  // namespace lanewise::vulkan
