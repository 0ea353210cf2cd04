#pragma once

#include "driver/vulkan/device/device.h"
#include "driver/vulkan/resources/descriptors.h"

namespace lanewise::vulkan {

// Where one of a shader's resources lies in a set.
struct ResourcePlace {
  uint32_t set;
  uint32_t first;
  bool is_sampler;
  uint32_t count = 1;  // the shader's array may be shorter than the binding
};

// The descriptor sets of one bind point.
struct Bindings {
  struct BoundSet {
    const DescriptorSet* set = nullptr;
    std::vector<uint32_t> dynamic_offsets;
  };
  // Copies of the bindings that a dispatch or a draw cannot read in place.
  using Copies = std::vector<DescriptorTable>;

  // Some may point into `copies`.
  std::vector<const Descriptor*> resources_at(std::span<const ResourcePlace> places, const Settings& settings,
                                              Copies& copies) const;

  std::array<BoundSet, kMaxBoundSets> sets;
};

}  // namespace lanewise::vulkan
