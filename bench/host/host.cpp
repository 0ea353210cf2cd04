#include "host/host.h"

#include <algorithm>
#include <cstdlib>

namespace lanewise::host {
namespace {

constexpr uint32_t kPushBytes = 128;

VkBool32 note_complaint(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                        const VkDebugUtilsMessengerCallbackDataEXT* data, void* complaints) {
  static_cast<std::vector<std::string>*>(complaints)->emplace_back(data->pMessage);
  return VK_FALSE;
}

}  // namespace

void check(VkResult result) {
  if (result < VK_SUCCESS) throw Error(result);
}

void barrier(VkCommandBuffer commands) {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0, nullptr, 0,
                       nullptr);
}

void barrier(VkCommandBuffer commands, const VkImageMemoryBarrier& change) {
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr,
                       0, nullptr, 1, &change);
}

void Pipeline::bind(VkCommandBuffer commands, std::span<const uint32_t> push, std::span<const uint32_t> offsets) const {
  const auto point =
      stages == VK_SHADER_STAGE_COMPUTE_BIT ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
  vkCmdBindPipeline(commands, point, handle);
  for (uint32_t i = 0; set != nullptr && i < set_count; ++i)
    vkCmdBindDescriptorSets(commands, point, layout, i, 1, &set, offsets.size(), offsets.data());
  if (!push.empty()) vkCmdPushConstants(commands, layout, stages, 0, push.size_bytes(), push.data());
}

void Session::Cleanup::add(std::function<void()> step) {
  const std::scoped_lock lock(mutex_);
  steps_.push_back(std::move(step));
}

void Session::Cleanup::run() {
  for (; !steps_.empty(); steps_.pop_back()) steps_.back()();
}

Session::Session(const SessionOptions& options) {
  create_instance(options);
  create_device(options);
}

std::vector<std::string> Session::close() {
  cleanup_.run();
  return complaints_;
}

void Session::create_instance(const SessionOptions& options) {
  setenv("VK_DRIVER_FILES", options.manifest.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): the loader's only switch
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  const VkDebugUtilsMessengerCreateInfoEXT listener{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                    .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                    .pfnUserCallback = note_complaint,
                                                    .pUserData = &complaints_};
  const char* layer = "VK_LAYER_KHRONOS_validation";
  std::vector<const char*> extensions = options.instance_extensions;
  if (options.validates) extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledLayerCount = options.validates ? 1U : 0U,
                                  .ppEnabledLayerNames = &layer,
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
  check(vkCreateInstance(&info, nullptr, &instance));
  cleanup_.add([this] { vkDestroyInstance(instance, nullptr); });
  if (options.validates) {
    const auto find = [this](const char* name) { return vkGetInstanceProcAddr(instance, name); };
    const auto create = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(find("vkCreateDebugUtilsMessengerEXT"));
    const auto destroy = reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(find("vkDestroyDebugUtilsMessengerEXT"));
    VkDebugUtilsMessengerEXT messenger = nullptr;
    check(create(instance, &listener, nullptr, &messenger));
    cleanup_.add([=, this] { destroy(instance, messenger, nullptr); });
  }
  uint32_t count = 1;
  check(vkEnumeratePhysicalDevices(instance, &count, &physical));
}

void Session::create_device(const SessionOptions& options) {
  VkPhysicalDeviceVulkan13Features newest{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                          options.extension_features};
  VkPhysicalDeviceVulkan12Features newer{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &newest};
  VkPhysicalDeviceVulkan11Features older{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &newer};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &older};
  vkGetPhysicalDeviceFeatures2(physical, &features);
  features.features.robustBufferAccess = options.is_robust ? VK_TRUE : VK_FALSE;
  newest.robustImageAccess = VK_FALSE;
  const float priority = 1;
  uint32_t families = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &families, nullptr);
  std::vector<VkDeviceQueueCreateInfo> queues(families);
  for (uint32_t i = 0; i < families; ++i)
    queues[i] = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, i, 1, &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features,
                                .queueCreateInfoCount = families,
                                .pQueueCreateInfos = queues.data(),
                                .enabledExtensionCount = static_cast<uint32_t>(options.extensions.size()),
                                .ppEnabledExtensionNames = options.extensions.data()};
  check(vkCreateDevice(physical, &info, nullptr, &device));
  cleanup_.add([this] { vkDestroyDevice(device, nullptr); });
  vkGetDeviceQueue(device, 0, 0, &queue);
}

// On a driver for the CPU, the first type of memory is the host's.
VkDeviceMemory Session::make_memory(VkDeviceSize size) {
  const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  return make(vkAllocateMemory, vkFreeMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, size, 0});
}

Buffer Session::make_buffer(std::span<const uint32_t> contents) {
  constexpr VkBufferUsageFlags kUsage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                                        VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                        VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  VkBuffer buffer = make(vkCreateBuffer, vkDestroyBuffer,
                         {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, contents.size_bytes(), kUsage});
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  VkDeviceMemory memory = make_memory(needs.size);
  check(vkBindBufferMemory(device, buffer, memory, 0));
  void* mapped = nullptr;
  check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  std::ranges::copy(contents, static_cast<uint32_t*>(mapped));
  return {buffer, {static_cast<uint32_t*>(mapped), contents.size()}};
}

Pipeline Session::make_pipeline(std::span<const uint32_t> spirv, std::span<const VkDescriptorBufferInfo> buffers,
                                const PipelineOptions& options) {
  const auto type =
      options.has_dynamic_offsets ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  std::vector<Binding> bindings;
  for (const VkDescriptorBufferInfo& buffer : buffers) bindings.push_back({.type = type, .buffers = {buffer}});
  return make_pipeline(spirv, make_layout(bindings, VK_SHADER_STAGE_COMPUTE_BIT), options);
}

void Session::write_descriptors(VkDescriptorSet set, uint32_t number, const Binding& binding) const {
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set,
                                   .dstBinding = number,
                                   .descriptorCount = binding.count(),
                                   .descriptorType = binding.type,
                                   .pImageInfo = binding.images.data(),
                                   .pBufferInfo = binding.buffers.data(),
                                   .pTexelBufferView = binding.texels.data()};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
}

Pipeline Session::make_layout(const std::vector<Binding>& bindings, VkShaderStageFlags stages, uint32_t set_count) {
  std::vector<VkDescriptorSetLayoutBinding> slots;
  for (uint32_t i = 0; i < bindings.size(); ++i) {
    if (bindings[i].count() == 0) continue;
    const bool is_attachment = bindings[i].type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    slots.push_back({i, bindings[i].type, bindings[i].count(), is_attachment ? VK_SHADER_STAGE_FRAGMENT_BIT : stages});
  }
  const auto count = static_cast<uint32_t>(slots.size());
  const Pipeline pipeline = make_layout(
      {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, count, slots.data()}, stages, set_count);
  for (const VkDescriptorSetLayoutBinding& slot : slots)
    write_descriptors(pipeline.set, slot.binding, bindings[slot.binding]);
  return pipeline;
}

VkDescriptorSet Session::make_set(VkDescriptorSetLayout layout,
                                  std::span<const VkDescriptorSetLayoutBinding> bindings) {
  const auto count = static_cast<uint32_t>(bindings.size());
  std::vector<VkDescriptorPoolSize> sizes(count);
  for (uint32_t i = 0; i < count; ++i) sizes[i] = {bindings[i].descriptorType, bindings[i].descriptorCount};
  const VkDescriptorPoolInlineUniformBlockCreateInfo blocks{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, nullptr, count};
  VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                               {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, &blocks, 0, 1, count, sizes.data()});
  const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                               &layout};
  VkDescriptorSet set = nullptr;
  check(vkAllocateDescriptorSets(device, &allocation, &set));
  return set;
}

Pipeline Session::make_layout(const VkDescriptorSetLayoutCreateInfo& set, VkShaderStageFlags stages,
                              uint32_t set_count) {
  Pipeline pipeline{.set_layout = make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout, set),
                    .stages = stages,
                    .set_count = set_count};
  if (set.bindingCount != 0 && (set.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR) == 0) {
    pipeline.set = make_set(pipeline.set_layout, {set.pBindings, set.bindingCount});
  }
  const VkPushConstantRange push{stages, 0, kPushBytes};
  const std::vector layouts(set_count, pipeline.set_layout);
  pipeline.layout =
      make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
           {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, set_count, layouts.data(), 1, &push});
  return pipeline;
}

VkShaderModule Session::make_module(std::span<const uint32_t> spirv) {
  return make(vkCreateShaderModule, vkDestroyShaderModule,
              {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, spirv.size_bytes(), spirv.data()});
}

Pipeline Session::make_pipeline(std::span<const uint32_t> spirv, const VkDescriptorSetLayoutCreateInfo& set,
                                const PipelineOptions& options) {
  return make_pipeline(spirv, make_layout(set, VK_SHADER_STAGE_COMPUTE_BIT), options);
}

Pipeline Session::make_pipeline(std::span<const uint32_t> spirv, Pipeline layout, const PipelineOptions& options) {
  Pipeline pipeline = layout;
  VkShaderModule module = make_module(spirv);
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, options.subgroup_size};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = options.flags,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, options.subgroup_size != 0 ? &required : nullptr,
                0, VK_SHADER_STAGE_COMPUTE_BIT, module, "main", options.specialization},
      .layout = pipeline.layout};
  check(vkCreateComputePipelines(device, options.cache, 1, &info, nullptr, &pipeline.handle));
  cleanup_.add([this, pipeline] { vkDestroyPipeline(device, pipeline.handle, nullptr); });
  return pipeline;
}

VkCommandBuffer Session::record(const std::function<void(VkCommandBuffer)>& commands, VkCommandBufferLevel level) {
  VkCommandPool pool = make(vkCreateCommandPool, vkDestroyCommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
  const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool, level, 1};
  VkCommandBuffer buffer = nullptr;
  check(vkAllocateCommandBuffers(device, &allocation, &buffer));
  const VkCommandBufferInheritanceInfo inheritance{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, 0, &inheritance};
  check(vkBeginCommandBuffer(buffer, &begin));
  commands(buffer);
  barrier(buffer);
  check(vkEndCommandBuffer(buffer));
  return buffer;
}

void Session::run(VkCommandBuffer commands) const {
  const VkSubmitInfo submission{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  check(vkQueueSubmit(queue, 1, &submission, nullptr));
  check(vkQueueWaitIdle(queue));
}

}  // namespace lanewise::host
