#include "driver/vulkan/pipeline.h"

#include <chrono>
#include <cstring>

#include "driver/vulkan/descriptors.h"
#include "driver/vulkan/device.h"
#include "engine/thread_pool.h"
#include "frontend/spirv/reader.h"
#include "support/error.h"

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

bool suits(const SetLayout::Binding& binding, const Resource& resource) {
  if (binding.count < resource.count) return false;
  if (resource.kind == Resource::Kind::buffer) return !binding.has_images() && !binding.has_samplers();
  return resource.kind == Resource::Kind::image ? binding.has_images() : binding.has_samplers();
}

// It also gives an unsized array its size.
Pipeline::Place place_of(Resource& resource, const PipelineLayout& layout) {
  if (resource.set < layout.sets.size()) {
    const auto& bindings = layout.sets[resource.set]->bindings;
    const auto found = bindings.find(resource.binding);
    if (found != bindings.end() && found->second.count != 0 && suits(found->second, resource)) {
      if (resource.count == 0) resource.count = found->second.count;
      return {resource.set, found->second.first, resource.kind == Resource::Kind::sampler};
    }
  }
  fail("the pipeline layout lacks the {} '{}' (set {}, binding {}, {} descriptors)", name_of(resource.kind),
       resource.name, resource.set, resource.binding, resource.count);
}

std::unique_ptr<Pipeline> compile(const Device& device, PipelineCache* cache, const VkComputePipelineCreateInfo& info) {
  const VkPipelineShaderStageCreateInfo& stage = info.stage;
  const auto specialize = [&](const SpecializationConstant& constant) {
    return specialization_of(stage.pSpecializationInfo, constant.id);
  };
  const Settings& settings = device.physical.settings;
  const std::span<const std::byte> spirv = unwrap(stage.module)->code;
  spirv::ReadOptions reading{
      .name = "shader module", .entry_point = stage.pName, .specialize = specialize, .stage = Stage::compute};
  sanitizer::Circumstances circumstances{.has_robust_images = device.has_robust_images};
  if (settings.sanitizer) {
    reading.name = sanitizer::name_of_module(spirv);
    reading.saturate_offsets = true;
    circumstances.sources.add_spirv(spirv);
  }
  Module module = spirv::read(spirv, reading).module;
  auto pipeline = std::make_unique<Pipeline>();
  for (Resource& resource : module.interface.resources)
    pipeline->places.push_back(place_of(resource, *unwrap(info.layout)));
  const Target target{subgroup_size_of(device.physical, stage), device.bounds_checks};
  CodeCache* code = cache != nullptr ? &cache->code : nullptr;
  if ((info.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT) != 0 &&
      (code == nullptr || !code->find(cache_key(module, target, settings.isa)))) {
    throw Failure{VK_PIPELINE_COMPILE_REQUIRED};
  }
  pipeline->variants = std::make_unique<Variants>(std::move(module), settings, target, code, std::move(circumstances));
  return pipeline;
}

void give_feedback(const VkComputePipelineCreateInfo& info, std::chrono::nanoseconds time) {
  const auto* wanted = find_next<VkPipelineCreationFeedbackCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
  if (wanted == nullptr) return;
  *wanted->pPipelineCreationFeedback = {VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT, static_cast<uint64_t>(time.count())};
  std::fill_n(wanted->pPipelineStageCreationFeedbacks, wanted->pipelineStageCreationFeedbackCount,
              *wanted->pPipelineCreationFeedback);
}

bool stops_at_failure(const VkComputePipelineCreateInfo& info) {
  return (info.flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) != 0;
}

}  // namespace

VkResult CreateShaderModule(VkDevice, const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks*,
                            VkShaderModule* out) {
  const auto* bytes = reinterpret_cast<const std::byte*>(info->pCode);
  return publish(std::make_unique<ShaderModule>(std::vector(bytes, bytes + info->codeSize)), out);
}

void DestroyShaderModule(VkDevice, VkShaderModule module, const VkAllocationCallbacks*) { destroy(module); }

VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks*,
                                VkPipeline* out) {
  if (count == 0) return VK_SUCCESS;
  std::fill_n(out, count, nullptr);
  std::vector<VkResult> results(count, VK_SUCCESS);
  std::atomic<uint32_t> next = 0;
  const auto work = [&] {
    for (uint32_t i = next++; i < count; i = next++) {
      try {
        const auto start = std::chrono::steady_clock::now();
        publish(compile(*unwrap(device), unwrap(cache), infos[i]), &out[i]);
        give_feedback(infos[i], std::chrono::steady_clock::now() - start);
      } catch (...) {
        results[i] = result_of_exception(VK_ERROR_UNKNOWN);
        if (stops_at_failure(infos[i])) return;
      }
    }
  };
  const bool keeps_order = std::ranges::any_of(std::span(infos, count), stops_at_failure);
  share_work({work, keeps_order ? 1 : std::clamp(count, 1U, unwrap(device)->physical.settings.threads)});
  // An error outweighs VK_PIPELINE_COMPILE_REQUIRED.
  const auto [least, greatest] = std::ranges::minmax(results);
  return least < VK_SUCCESS ? least : greatest;
}

void DestroyPipeline(VkDevice, VkPipeline pipeline, const VkAllocationCallbacks*) { destroy(pipeline); }

}  // namespace lanewise::vulkan
