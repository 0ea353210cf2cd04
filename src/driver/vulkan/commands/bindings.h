// Tracks the descriptor sets that are bound in a command buffer, and finds a shader's resources in them.
#pragma once

#include "driver/vulkan/device/device.h"
#include "driver/vulkan/resources/descriptors.h"

namespace lanewise::vulkan {

// Says where the descriptors of one of a shader's resources lie.
struct ResourcePlace {
  uint32_t set;
  uint32_t first;
  bool is_sampler;
  uint32_t count = 1;  // The shader's array may be shorter than the binding.
  ResourceUse::Kind kind = ResourceUse::Kind::storage;
};

// Holds the descriptor sets of one bind point.
struct BoundSets {
  // Holds a descriptor set as it was bound to a command buffer, with the offsets of its dynamic buffers.
  struct BoundSet {
    const DescriptorSet* set = nullptr;
    std::vector<uint32_t> dynamic_offsets;
  };

  BoundResources resources_at(std::span<const ResourcePlace> places, const Settings& settings) const;

  std::array<BoundSet, kMaxBoundSets> sets;
  // The next push of descriptors starts from a copy of this set.
  const DescriptorSet* last_pushed = nullptr;
};

}  // namespace lanewise::vulkan
