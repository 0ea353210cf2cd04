// Defines what compute and graphics pipelines have in common, and the pipeline cache.
#pragma once

#include "driver/vulkan/common.h"
#include "engine/code_cache.h"
#include "runtime/variants.h"

namespace lanewise::vulkan {

struct BoundState;

struct PipelineCache {
  MemoryCache code;
};

struct Pipeline {
  // Describes the stage whose statistics the pipeline reports. It must be a stage that can be compiled without knowing
  // the state of a draw.
  struct Executable {
    VkShaderStageFlags stage;
    std::string_view description;
    Variants& variants;
  };

  virtual ~Pipeline() = default;
  virtual void bind(BoundState& state) const = 0;
  virtual Executable executable() const = 0;

  std::shared_ptr<DebugName> name = std::make_shared<DebugName>();
};

inline bool forbids_compiling(VkPipelineCreateFlags flags) {
  return (flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT) != 0;
}

}  // namespace lanewise::vulkan
