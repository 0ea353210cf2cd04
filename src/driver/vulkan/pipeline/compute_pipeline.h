// Defines a compute pipeline, which is one shader and the places of its resources.
#pragma once

#include "driver/vulkan/commands/bindings.h"
#include "driver/vulkan/pipeline/pipeline.h"

namespace lanewise::vulkan {

struct ComputePipeline final : Pipeline {
  ComputePipeline(const Device& device, CodeCache* cache, const VkComputePipelineCreateInfo& info);

  void bind(BoundState& state) const override;
  Executable executable() const override;

  std::vector<ResourcePlace> places;
  std::unique_ptr<Variants> variants;
};

}  // namespace lanewise::vulkan
