// Arrays of descriptors, and the way in which a recorded command refers to them.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "abi/arguments.h"

namespace lanewise {

// Returns the descriptor that stands for a null image or sampler.
template <class State>
Descriptor empty_descriptor() {
  static State state;
  return descriptor_of(state);
}

// These return what a descriptor holds until the program writes it. To a kernel it is as empty as a null descriptor,
// but is_unwritten() tells the two apart.
Descriptor unwritten_buffer();
Descriptor unwritten_image();
Descriptor unwritten_sampler();
bool is_unwritten(const Descriptor& descriptor);

// Says what a kernel may do to the memory of a resource, as the program declared when it made that memory.
enum class Permission : uint8_t { any, read_only, write_only };

// Holds what the API says about a bound resource beyond its descriptors. Only the checking tools need it.
struct ResourceUse {
  // Vulkan has a different access flag for reading each of these.
  enum class Kind : uint8_t { storage, uniform, sampled, input_attachment };

  Kind kind = Kind::storage;
  Permission permission = Permission::any;
};

// A copy of some descriptors, which keeps alive the states of the images and samplers that they point to.
struct DescriptorSnapshot {
  std::vector<Descriptor> descriptors;
  std::vector<std::shared_ptr<void>> states;
};

// An array of descriptors in the form that kernels read. It keeps alive the ImageState or SamplerState that each one
// points to. Variants::kernel_for() reads those even for descriptors that no invocation uses, whose views and samplers
// the program may have destroyed. Several threads may set descriptors at once, even while a queue takes a snapshot.
class DescriptorTable {
 public:
  // Makes room for `size` descriptors. A kernel is compiled for `bound`, the most that the set's layout allows, and may
  // fetch a descriptor before it knows whether it will use it. So zeroed descriptors follow, up to `bound`. If they
  // fill whole pages, those take address space but no memory.
  void allocate(uint32_t size, uint32_t bound);

  uint32_t size() const { return static_cast<uint32_t>(states_.size()); }
  Descriptor* data() { return descriptors_.get(); }
  const Descriptor* data() const { return descriptors_.get(); }

  void set(uint32_t index, Descriptor descriptor, std::shared_ptr<void> state = nullptr);
  template <class State>
  void set(uint32_t index, const std::shared_ptr<State>& state) {
    set(index, state ? descriptor_of(*state) : empty_descriptor<State>(), state);
  }
  void copy(uint32_t index, const DescriptorTable& source, uint32_t source_index);
  // Copies `count` descriptors. `padding` stands for any that lie past the end of the table.
  DescriptorSnapshot snapshot(uint32_t first, uint32_t count, Descriptor padding) const;

 private:
  mutable std::mutex mutex_;
  std::unique_ptr<Descriptor, std::function<void(Descriptor*)>> descriptors_;
  std::vector<std::shared_ptr<void>> states_;
};

// The descriptors that a command gives to one shader. A program may update descriptors after it has recorded the
// command, so the command points to them and does not copy them.
struct BoundResources {
  // Describes a resource whose descriptors cannot be read in place, and are copied each time the command runs.
  struct Copied {
    size_t resource;
    const DescriptorTable* table;
    uint32_t first;
    uint32_t count;
    Descriptor padding;
    std::vector<uint32_t> offsets;  // Unless this is empty, it has an offset to add to the address in each descriptor.
  };

  // Returns the arrays that the kernel should read. Some may point into the snapshots that this adds.
  std::vector<const Descriptor*> resolve(std::vector<DescriptorSnapshot>& snapshots) const;

  // This has an array of descriptors for each of the shader's resources.
  std::vector<const Descriptor*> arrays;
  std::vector<Copied> copied;
  // Under the sanitizer, this has an element for each resource. Otherwise it is empty.
  std::vector<ResourceUse> uses;
};

}  // namespace lanewise
