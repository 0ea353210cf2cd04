#pragma once

#include <map>
#include <vector>

#include "driver/vulkan/common.h"
#include "ir/arguments.h"

namespace lanewise::vulkan {

// A set's descriptors lie in one array, in order of their bindings.
struct SetLayout {
  struct Binding {
    uint32_t count = 0;
    uint32_t first = 0;
  };
  std::map<uint32_t, Binding> bindings;
  uint32_t size = 0;
  std::vector<uint32_t> dynamic;  // the descriptors that take an offset when the set is bound
};

// Sets and pipeline layouts may outlive the handle.
struct DescriptorSetLayout {
  std::shared_ptr<const SetLayout> shared;
};

struct PipelineLayout {
  std::vector<std::shared_ptr<const SetLayout>> sets;
};

struct DescriptorSet {
  std::shared_ptr<const SetLayout> layout;
  std::vector<Descriptor> descriptors;
};

}  // namespace lanewise::vulkan
