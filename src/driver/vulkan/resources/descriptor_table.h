#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "abi/arguments.h"

namespace lanewise::vulkan {

// What a null or unwritten descriptor of an image or a sampler points to.
template <class State>
Descriptor empty_descriptor() {
  static State state;
  return descriptor_of(state);
}

// An array of descriptors as kernels read it. It keeps alive the states that they point to, because the choice of a
// kernel's variant looks at descriptors that no invocation uses, whose views and samplers may have been destroyed.
class DescriptorTable {
 public:
  DescriptorTable() = default;
  // It has `size` descriptors. A kernel is compiled for the layout's upper bound, and may fetch a descriptor before it
  // knows whether it will use it, so zeros follow them up to `bound`. Those take address space but no memory.
  DescriptorTable(uint32_t size, uint32_t bound);

  uint32_t size() const { return static_cast<uint32_t>(states_.size()); }
  Descriptor* data() { return descriptors_.get(); }
  const Descriptor* data() const { return descriptors_.get(); }

  void set(uint32_t index, Descriptor descriptor, std::shared_ptr<void> state = nullptr);
  template <class State>
  void set(uint32_t index, const std::shared_ptr<State>& state) {
    set(index, state ? descriptor_of(*state) : empty_descriptor<State>(), state);
  }
  void copy(uint32_t index, const DescriptorTable& source, uint32_t source_index);

 private:
  std::unique_ptr<Descriptor, std::function<void(Descriptor*)>> descriptors_;
  std::vector<std::shared_ptr<void>> states_;
};

}  // namespace lanewise::vulkan
