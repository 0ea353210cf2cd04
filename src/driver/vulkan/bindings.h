#pragma once

#include "driver/vulkan/descriptors.h"
#include "driver/vulkan/device.h"

namespace lanewise::vulkan {

// Where one of a shader's resources lies in a set.
struct ResourcePlace {
  uint32_t set;
  uint32_t first;
  bool is_sampler;
};

// The descriptor sets of one bind point.
struct Bindings {
  struct BoundSet {
    const DescriptorSet* set = nullptr;
    std::vector<uint32_t> dynamic_offsets;
  };
  // By set, its descriptors with their dynamic offsets added.
  using Copies = std::vector<std::vector<Descriptor>>;

  // Some may point into `copies`.
  std::vector<const Descriptor*> resources_at(std::span<const ResourcePlace> places, Copies& copies) const;

  std::array<BoundSet, kMaxBoundSets> sets;
};

}  // namespace lanewise::vulkan
