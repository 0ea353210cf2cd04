// This is lanewise_bench_mesa, which code_size.py runs. It compiles one compute shader with Mesa's Vulkan driver for
// AMD or Intel GPUs, with no GPU, and prints the assembly, the driver's statistics and the compile time as JSON.

#include <CLI/CLI.hpp>
#include <cstring>
#include <nlohmann/json.hpp>

#include "host/host.h"
#include "mesa/intel_device.h"
#include "spirv/read/reader.h"
#include "status.h"
#include "stopwatch.h"
#include "support/error.h"
#include "support/files.h"

// Looks up one of the extension's commands, which the loader does not export.
#define DEVICE_COMMAND(device, name) reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device, #name))

namespace lanewise::bench {
namespace {

constexpr uint32_t kPushBytes = 256;
// An array of descriptors whose length the shader leaves open gets this many.
constexpr uint32_t kOpenArrayLength = 1024;

VkDescriptorType descriptor_type(const BindingInfo& binding) {
  if (binding.is_buffer())
    return binding.is_uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  if (!binding.image) return VK_DESCRIPTOR_TYPE_SAMPLER;
  const ImageInfo& image = *binding.image;
  if (image.is_buffer)
    return image.is_sampled ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
  if (binding.has_sampler) return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  return image.is_sampled ? VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
}

// Makes a pipeline layout with every binding that the shader declares.
host::Pipeline layout_for(host::Session& session, const Shader& shader) {
  std::map<uint32_t, std::map<uint32_t, VkDescriptorSetLayoutBinding>> sets;
  for (const BindingInfo& binding : shader.reflection.bindings)
    sets[binding.set][binding.binding] = {binding.binding, descriptor_type(binding), 1, VK_SHADER_STAGE_COMPUTE_BIT};
  for (const Resource& resource : shader.module.interface.resources) {
    uint32_t& count = sets[resource.set][resource.binding].descriptorCount;
    count = std::max(count, resource.count == 0 ? kOpenArrayLength : resource.count);
  }
  std::vector<VkDescriptorSetLayout> layouts(sets.empty() ? 0 : sets.rbegin()->first + 1);
  for (uint32_t set = 0; set < layouts.size(); ++set) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (const auto& [number, binding] : sets[set]) bindings.push_back(binding);
    layouts[set] = session.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                 .bindingCount = static_cast<uint32_t>(bindings.size()),
                                 .pBindings = bindings.data()});
  }
  const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, kPushBytes};
  return {.layout = session.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                 {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0,
                                  static_cast<uint32_t>(layouts.size()), layouts.data(), 1, &push})};
}

// Calls one of Vulkan's commands that return a list: first for its length, and then for its elements.
template <class Element>
std::vector<Element> list_of(VkStructureType type, const auto& query) {
  uint32_t count = 0;
  host::check(query(&count, nullptr));
  std::vector<Element> elements(count, {type});
  host::check(query(&count, elements.data()));
  return elements;
}

nlohmann::json statistics_of(VkDevice device, const VkPipelineExecutableInfoKHR& executable) {
  const auto query = std::bind_front(DEVICE_COMMAND(device, vkGetPipelineExecutableStatisticsKHR), device, &executable);
  nlohmann::json statistics;
  for (const auto& statistic :
       list_of<VkPipelineExecutableStatisticKHR>(VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR, query)) {
    if (statistic.format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR)
      statistics[statistic.name] = statistic.value.u64;
  }
  return statistics;
}

std::string assembly_of(VkDevice device, const VkPipelineExecutableInfoKHR& executable) {
  const auto query =
      std::bind_front(DEVICE_COMMAND(device, vkGetPipelineExecutableInternalRepresentationsKHR), device, &executable);
  auto forms = list_of<VkPipelineExecutableInternalRepresentationKHR>(
      VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR, query);
  const auto assembly =
      std::ranges::find_if(forms, [](const auto& form) { return std::string_view(form.name).ends_with("Assembly"); });
  if (assembly == forms.end()) fail("the driver gave no assembly");
  std::vector<char> text(assembly->dataSize + 1);
  assembly->pData = text.data();
  auto count = static_cast<uint32_t>(forms.size());
  host::check(query(&count, forms.data()));
  return text.data();
}

nlohmann::json compile(const std::string& manifest, const std::string& path, uint32_t subgroup_size, unsigned runs) {
  const std::string bytes = read_file(path);
  const Shader shader = spirv::read(std::as_bytes(std::span(bytes)), {.name = path, .entry_point = "main"});
  host::Words words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), std::span(words).size_bytes());

  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR features{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
  host::Session session({.manifest = manifest,
                         .extensions = {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME},
                         .extension_features = &features});
  const host::Pipeline layout = layout_for(session, shader);
  // This compilation is not timed, because it also prints the code and pays for the driver's start.
  const host::Pipeline captured =
      session.make_pipeline(words, layout,
                            {.subgroup_size = subgroup_size,
                             .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                                      VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR});
  const VkPipelineExecutableInfoKHR executable{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr,
                                               captured.handle};
  return {{"assembly", assembly_of(session.device, executable)},
          {"statistics", statistics_of(session.device, executable)},
          {"compile_ms", best_milliseconds(runs, [&] { session.make_pipeline(words, layout, {subgroup_size}); })}};
}

int run(int count, const char* const* arguments) {
  CLI::App app("Compiles a compute shader with Mesa's driver for AMD or Intel GPUs. code_size.py sets its variables.");
  std::string manifest;
  std::string module;
  uint32_t subgroup_size = 0;
  unsigned runs = 1;
  app.add_option("manifest", manifest)->check(CLI::ExistingFile)->required();
  app.add_option("module", module, "SPIR-V whose entry point is main")->required();
  app.add_option("--subgroup-size", subgroup_size)->required();
  app.add_option("--runs", runs, "How many times to compile it; the best time counts")->check(CLI::PositiveNumber);
  app.add_option_function<uint16_t>("--intel-device", pretend_to_have_intel_gpu, "The PCI id of an Intel GPU");
  CLI11_PARSE(app, count, arguments);
  fmt::print("{}\n", compile(manifest, module, subgroup_size, runs).dump());
  return 0;
}

}  // namespace
}  // namespace lanewise::bench

int main(int count, char** arguments) { return lanewise::bench::status_of(lanewise::bench::run, count, arguments); }
