// Defines the layouts of descriptor sets and of pipelines.
#pragma once

#include <map>
#include <vector>

#include "driver/vulkan/resources/images.h"

namespace lanewise::vulkan {

inline constexpr uint32_t kMaxInlineBlocks = 256;
inline constexpr uint32_t kMaxInlineBlockBytes = 4096;

// A set's descriptors lie in one array, in order of their bindings. An inline uniform block takes one descriptor.
struct SetLayout {
  // Describes one binding of a descriptor set layout.
  struct Binding {
    VkDescriptorType type{};
    uint32_t count = 0;
    uint32_t first = 0;
    uint32_t inline_offset = 0;
    uint32_t inline_size = 0;
    VkDescriptorBindingFlags flags = 0;

    bool operator==(const Binding&) const = default;
    bool is_inline() const { return type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK; }
    bool is_dynamic() const {
      return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    }
    // The count of a variable binding is only an upper bound, and each set chooses its own. It is the last binding.
    bool is_variable() const { return (flags & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT) != 0; }
    // The host may update a volatile binding while a shader runs, as long as no invocation uses those descriptors.
    bool is_volatile() const {
      return (flags & (VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                       VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT)) != 0;
    }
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
  // These are the bindings that are dynamic, variable or volatile, keyed by the index of their first descriptor.
  std::map<uint32_t, Binding> special;
  uint32_t size = 0;
  uint32_t inline_size = 0;
  std::vector<uint32_t> dynamic;  // These are the indices of the descriptors that take an offset when the set is bound.
  std::map<uint32_t, std::shared_ptr<SamplerState>> immutable_samplers;
};

// The layout is shared because descriptor sets and pipeline layouts may outlive its handle.
struct DescriptorSetLayout {
  std::shared_ptr<const SetLayout> shared;
};

struct PipelineLayout {
  std::vector<std::shared_ptr<const SetLayout>> sets;
};

}  // namespace lanewise::vulkan
