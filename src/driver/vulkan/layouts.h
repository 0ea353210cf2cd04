#pragma once

#include <map>
#include <vector>

#include "driver/vulkan/images.h"

namespace lanewise::vulkan {

inline constexpr uint32_t kMaxInlineBlocks = 256;
inline constexpr uint32_t kMaxInlineBlockBytes = 4096;

// A set's descriptors lie in one array, in order of their bindings. An inline block takes one.
struct SetLayout {
  struct Binding {
    VkDescriptorType type{};
    uint32_t count = 0;
    uint32_t first = 0;
    uint32_t inline_offset = 0;
    uint32_t inline_size = 0;

    bool operator==(const Binding&) const = default;
    bool is_inline() const { return type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK; }
    bool has_samplers() const { return type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER; }
    bool has_texel_buffers() const {
      return type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    }
    bool has_images() const {
      return type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ||
             (type != VK_DESCRIPTOR_TYPE_SAMPLER && type <= VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER);
    }
  };

  explicit SetLayout(const VkDescriptorSetLayoutCreateInfo& info);

  std::map<uint32_t, Binding> bindings;
  uint32_t size = 0;
  uint32_t inline_size = 0;
  std::vector<uint32_t> dynamic;  // the descriptors that take an offset when the set is bound
  std::map<uint32_t, std::shared_ptr<SamplerState>> immutable_samplers;
};

// Sets and pipeline layouts may outlive the handle.
struct DescriptorSetLayout {
  std::shared_ptr<const SetLayout> shared;
};

struct PipelineLayout {
  std::vector<std::shared_ptr<const SetLayout>> sets;
};

}  // namespace lanewise::vulkan
