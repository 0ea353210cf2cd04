#pragma once

#include "driver/vulkan/common.h"
#include "engine/code_cache.h"
#include "runtime/variants.h"

namespace lanewise::vulkan {

struct ExecutionState;

struct PipelineCache {
  MemoryCache code;
};

struct Pipeline {
  // The code that depends on nothing but the pipeline and its descriptors.
  struct Executable {
    VkShaderStageFlags stage;
    std::string_view description;
    Variants& variants;
  };

  virtual ~Pipeline() = default;
  virtual void bind(ExecutionState& state) const = 0;
  virtual Executable executable() const = 0;
};

inline bool forbids_compiling(VkPipelineCreateFlags flags) {
  return (flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT) != 0;
}

}  // namespace lanewise::vulkan
