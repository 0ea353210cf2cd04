// Reads one shader of a pipeline, and finds its resources in the pipeline's layout.
#pragma once

#include "driver/vulkan/commands/bindings.h"
#include "engine/shader_context.h"
#include "ir/shader.h"

namespace lanewise::vulkan {

// Vulkan has no stage for an OpenCL kernel.
inline constexpr PerStage<VkShaderStageFlags> kStageBits = {
    {Stage::compute, VK_SHADER_STAGE_COMPUTE_BIT},
    {Stage::kernel, 0},
    {Stage::vertex, VK_SHADER_STAGE_VERTEX_BIT},
    {Stage::fragment, VK_SHADER_STAGE_FRAGMENT_BIT},
};

constexpr VkShaderStageFlags all_stage_bits() {
  VkShaderStageFlags all = 0;
  for (const Stage stage : kStages) all |= kStageBits[stage];
  return all;
}

// A module keeps only its bytes. It is read anew for each pipeline, once its specialisation constants are known.
struct ShaderModule {
  std::vector<std::byte> code;
  std::shared_ptr<DebugName> name = std::make_shared<DebugName>();
};

// Holds one shader of a pipeline, with the place in the descriptor sets of each of its resources.
struct ShaderStage {
  Shader shader;
  ShaderContext context;
  std::vector<ResourcePlace> places;
};

ShaderStage read_stage(const Device& device, const VkPipelineShaderStageCreateInfo& info, Stage stage,
                       VkPipelineLayout layout);

}  // namespace lanewise::vulkan
