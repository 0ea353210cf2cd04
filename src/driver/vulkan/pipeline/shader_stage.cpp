#include "driver/vulkan/pipeline/shader_stage.h"

#include <cstring>

#include "spirv/read/reader.h"
#include "support/error.h"
#include "tools/hash.h"
#include "tools/sanitizer/sanitizer.h"

namespace lanewise::vulkan {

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

// Lists the constants that the program set, each as the integer that has its bits.
std::string specialization_text(const Reflection& reflection, const VkSpecializationInfo* info) {
  std::map<uint32_t, Bits> values;
  for (const SpecializationConstant& constant : reflection.specialization_constants) {
    if (const std::optional<Bits> bits = specialization_of(info, constant.id)) values[constant.id] = *bits;
  }
  std::string text;
  for (const auto& [id, bits] : values) text += fmt::format("{}{}={}", text.empty() ? "" : ", ", id, bits);
  return text;
}

bool suits(const SetLayout::Binding& binding, const Resource& resource) {
  if (binding.count < resource.count) return false;
  if (resource.kind == Resource::Kind::buffer) return !binding.has_images() && !binding.has_samplers();
  return resource.kind == Resource::Kind::image ? binding.has_images() : binding.has_samplers();
}

ResourceUse::Kind kind_of(const SetLayout::Binding& binding) {
  switch (binding.type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK: return ResourceUse::Kind::uniform;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER: return ResourceUse::Kind::sampled;
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT: return ResourceUse::Kind::input_attachment;
    default: return ResourceUse::Kind::storage;
  }
}

// Finds a resource in the layout. If it is an array with no size, this also gives it the size of its binding.
ResourcePlace place_of(Resource& resource, const PipelineLayout& layout) {
  if (resource.set < layout.sets.size()) {
    const auto& bindings = layout.sets[resource.set]->bindings;
    const auto found = bindings.find(resource.binding);
    if (found != bindings.end() && found->second.count != 0 && suits(found->second, resource)) {
      if (resource.count == 0) resource.count = found->second.count;
      return {resource.set, found->second.first, resource.kind == Resource::Kind::sampler, resource.count,
              kind_of(found->second)};
    }
  }
  fail("the pipeline layout lacks the {} '{}' (set {}, binding {}, {} descriptors)", name_of(resource.kind),
       resource.name, resource.set, resource.binding, resource.count);
}

// Returns which out-of-bounds or null accesses through a binding have a defined result. Plain robustBufferAccess
// defines none, as an out-of-bounds write may still land anywhere in the buffer's memory. robustImageAccess does not
// cover texel buffers, or levels that the view lacks. No feature covers an inline uniform block.
Robustness robustness_of(const Device& device, const SetLayout::Binding& binding) {
  if (binding.is_inline()) return {};
  const auto has = [&](std::string_view feature) { return device.features.contains(feature); };
  const bool is_image = binding.has_images() && !binding.has_texel_buffers();
  return {
      .defines_overruns = is_image ? has("robustImageAccess") || has("robustImageAccess2") : has("robustBufferAccess2"),
      .defines_missing_levels = is_image && has("robustImageAccess2"),
      .defines_null = has("nullDescriptor")};
}

}  // namespace

ShaderStage read_stage(const Device& device, const VkPipelineShaderStageCreateInfo& info, Stage stage,
                       VkPipelineLayout layout) {
  const auto specialize = [&](const SpecializationConstant& constant) {
    return specialization_of(info.pSpecializationInfo, constant.id);
  };
  const std::span<const std::byte> spirv = unwrap(info.module)->code;
  spirv::ReadOptions reading{.name = "shader module",
                             .entry_point = info.pName,
                             .specialize = specialize,
                             .stage = stage,
                             .has_pipeline = true};
  ShaderContext context;
  if (device.physical.settings.sanitizer) {
    reading.name = sanitizer::name_of_module(spirv);
    reading.is_for_checking = true;
    reading.is_for_sanitizer = true;
    context.sources.add_spirv(spirv);
    context.code_hash = sanitizer::hash_of(spirv);
    context.module_name = unwrap(info.module)->name;
  }
  ShaderStage read{spirv::read(spirv, reading), std::move(context)};
  if (device.physical.settings.sanitizer)
    read.context.specialization = specialization_text(read.shader.reflection, info.pSpecializationInfo);
  for (Resource& resource : read.shader.module.interface.resources) {
    read.places.push_back(place_of(resource, *unwrap(layout)));
    read.context.robustness.push_back(
        robustness_of(device, unwrap(layout)->sets[resource.set]->bindings.at(resource.binding)));
  }
  return read;
}

VkResult CreateShaderModule(VkDevice, const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks*,
                            VkShaderModule* out) {
  const auto* bytes = reinterpret_cast<const std::byte*>(info->pCode);
  return publish(std::make_unique<ShaderModule>(std::vector(bytes, bytes + info->codeSize)), out);
}

void DestroyShaderModule(VkDevice, VkShaderModule module, const VkAllocationCallbacks*) { destroy(module); }

}  // namespace lanewise::vulkan
