#include "driver/vulkan/pipeline.h"

#include <cstring>

#include "driver/vulkan/descriptors.h"
#include "driver/vulkan/device.h"
#include "frontend/spirv/reader.h"
#include "support/error.h"
#include "support/float_mode.h"

namespace lanewise::vulkan {

// It is read with each pipeline, when its specialisation is known.
struct ShaderModule {
  std::vector<std::byte> code;
};

namespace {

std::optional<Bits> specialization_of(const VkSpecializationInfo* info, uint32_t id) {
  if (info == nullptr) return std::nullopt;
  for (const VkSpecializationMapEntry& entry : std::span(info->pMapEntries, info->mapEntryCount)) {
    if (entry.constantID != id) continue;
    if (entry.size > sizeof(Bits) || entry.offset + entry.size > info->dataSize) {
      fail("specialisation constant {} lies outside its data", id);
    }
    Bits bits = 0;
    std::memcpy(&bits, static_cast<const std::byte*>(info->pData) + entry.offset, entry.size);
    return bits;
  }
  return std::nullopt;
}

uint32_t subgroup_size_of(const PhysicalDevice& device, const VkPipelineShaderStageCreateInfo& stage) {
  const auto* required = find_next<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
      stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
  const uint32_t size = required != nullptr ? required->requiredSubgroupSize : device.default_subgroup_size();
  if (!is_subgroup_size(size) || size < device.min_subgroup_size() || size > device.max_subgroup_size()) {
    fail("a pipeline requires subgroups of {}; the device has powers of two from {} to {}", size,
         device.min_subgroup_size(), device.max_subgroup_size());
  }
  return size;
}

Pipeline::Place place_of(const Resource& resource, const PipelineLayout& layout) {
  if (resource.set < layout.sets.size()) {
    const auto& bindings = layout.sets[resource.set]->bindings;
    const auto found = bindings.find(resource.binding);
    if (found != bindings.end() && found->second.count >= resource.count) return {resource.set, found->second.first};
  }
  fail("the pipeline layout lacks '{}' (set {}, binding {}, {} descriptors)", resource.name, resource.set,
       resource.binding, resource.count);
}

std::unique_ptr<Pipeline> compile(const Device& device, const VkComputePipelineCreateInfo& info) {
  const DefaultFloatMode mode;  // constants are folded with the host's arithmetic
  const VkPipelineShaderStageCreateInfo& stage = info.stage;
  const auto specialize = [&](const SpecializationConstant& constant) {
    return specialization_of(stage.pSpecializationInfo, constant.id);
  };
  Module module = spirv::read(unwrap(stage.module)->code, {"shader module", stage.pName, specialize}).module;
  auto pipeline = std::make_unique<Pipeline>();
  for (const Resource& resource : module.interface.resources)
    pipeline->places.push_back(place_of(resource, *unwrap(info.layout)));
  const Target target{subgroup_size_of(device.physical, stage),
                      device.has_robust_buffer_access ? BoundsChecks::silent : BoundsChecks::none};
  pipeline->kernel = make_kernel(std::move(module), device.physical.settings, target);
  return pipeline;
}

}  // namespace

VkResult CreateShaderModule(VkDevice, const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks*,
                            VkShaderModule* out) {
  const auto* bytes = reinterpret_cast<const std::byte*>(info->pCode);
  return publish(std::make_unique<ShaderModule>(std::vector(bytes, bytes + info->codeSize)), out);
}

void DestroyShaderModule(VkDevice, VkShaderModule module, const VkAllocationCallbacks*) { destroy(module); }

VkResult CreateComputePipelines(VkDevice device, VkPipelineCache, uint32_t count,
                                const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks*,
                                VkPipeline* out) {
  VkResult result = VK_SUCCESS;
  for (uint32_t i = 0; i < count; ++i) {
    out[i] = nullptr;
    try {
      publish(compile(*unwrap(device), infos[i]), &out[i]);
    } catch (...) {
      result = result_of_exception(VK_ERROR_UNKNOWN);
    }
  }
  return result;
}

void DestroyPipeline(VkDevice, VkPipeline pipeline, const VkAllocationCallbacks*) { destroy(pipeline); }

}  // namespace lanewise::vulkan
