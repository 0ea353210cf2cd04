#include "driver/vulkan/pipeline/compute_pipeline.h"

#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/pipeline/shader_stage.h"
#include "support/error.h"

namespace lanewise::vulkan {
namespace {

uint32_t subgroup_size_of(const Settings& settings, const VkPipelineShaderStageCreateInfo& stage) {
  const auto* required = find_next<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
      stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
  const uint32_t size = required != nullptr ? required->requiredSubgroupSize : settings.default_subgroup_size();
  if (!settings.offers_subgroup_size(size)) {
    fail("a pipeline requires subgroups of {}; the device has powers of two from {} to {}", size,
         settings.min_subgroup_size(), settings.max_subgroup_size());
  }
  return size;
}

}  // namespace

ComputePipeline::ComputePipeline(const Device& device, CodeCache* cache, const VkComputePipelineCreateInfo& info) {
  ShaderStage stage = read_stage(device, info.stage, Stage::compute, info.layout);
  stage.context.pipeline_name = name;
  const Settings& settings = device.physical.settings;
  const Target target{subgroup_size_of(settings, info.stage), device.bounds_checks};
  if (forbids_compiling(info.flags) &&
      !settings.engine->is_cached(stage.shader.module, settings.complete({.target = target, .cache = cache}))) {
    throw Failure{VK_PIPELINE_COMPILE_REQUIRED};
  }
  places = std::move(stage.places);
  variants =
      std::make_unique<Variants>(std::move(stage.shader.module), settings, target, cache, std::move(stage.context));
}

void ComputePipeline::bind(BoundState& state) const { state.compute = this; }

Pipeline::Executable ComputePipeline::executable() const {
  return {VK_SHADER_STAGE_COMPUTE_BIT, "The compute shader", *variants};
}

}  // namespace lanewise::vulkan
