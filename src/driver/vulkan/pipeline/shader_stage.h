// Reads one shader of a pipeline, and finds its resources in the pipeline's layout.
#pragma once

#include "driver/vulkan/commands/bindings.h"
#include "engine/shader_context.h"
#include "ir/shader.h"

namespace lanewise::vulkan {

struct ShaderStage {
  Shader shader;
  ShaderContext context;
  std::vector<ResourcePlace> places;
};

ShaderStage read_stage(const Device& device, const VkPipelineShaderStageCreateInfo& info, Stage stage,
                       VkPipelineLayout layout);

}  // namespace lanewise::vulkan
