#include "runtime/descriptor_table.h"

#include <sys/mman.h>

#include "abi/image_state.h"
#include "support/pages.h"

namespace lanewise {
namespace {

// This lies in the first page, so an unchecked access faults there just as it does through a null descriptor.
constexpr uintptr_t kUnwrittenAddress = 256;

ImageState unwritten_image_state;
SamplerState unwritten_sampler_state;

}  // namespace

Descriptor unwritten_buffer() { return {reinterpret_cast<std::byte*>(kUnwrittenAddress), 0}; }
Descriptor unwritten_image() { return {descriptor_of(unwritten_image_state).address, 0}; }
Descriptor unwritten_sampler() { return {descriptor_of(unwritten_sampler_state).address, 0}; }

bool is_unwritten(const Descriptor& descriptor) {
  return descriptor.address == unwritten_buffer().address || descriptor.address == unwritten_image().address ||
         descriptor.address == unwritten_sampler().address;
}

void DescriptorTable::allocate(uint32_t size, uint32_t bound) {
  states_.resize(size);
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
  const std::scoped_lock lock(mutex_);
  states_.at(index) = std::move(state);
  data()[index] = descriptor;
}

void DescriptorTable::copy(uint32_t index, const DescriptorTable& source, uint32_t source_index) {
  const std::shared_ptr<void>& state = source.states_.at(source_index);
  set(index, source.data()[source_index], state);
}

DescriptorSnapshot DescriptorTable::snapshot(uint32_t first, uint32_t count, Descriptor padding) const {
  const uint32_t end = std::min(first + count, size());
  const std::scoped_lock lock(mutex_);
  DescriptorSnapshot copy{{data() + first, data() + end}, {states_.begin() + first, states_.begin() + end}};
  copy.descriptors.resize(count, padding);
  return copy;
}

std::vector<const Descriptor*> BoundResources::resolve(std::vector<DescriptorSnapshot>& snapshots) const {
  std::vector<const Descriptor*> resolved = arrays;
  for (const auto& [resource, table, first, count, padding, offsets] : copied) {
    std::vector<Descriptor>& copy = snapshots.emplace_back(table->snapshot(first, count, padding)).descriptors;
    for (size_t i = 0; i < offsets.size(); ++i) {
      if (copy[i].size != 0) copy[i].address += offsets[i];
    }
    resolved[resource] = copy.data();
  }
  return resolved;
}

}  // namespace lanewise
