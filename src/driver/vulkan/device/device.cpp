// Creates instances and devices.

#include "driver/vulkan/device/device.h"
#include "tools/hazards/vulkan_checker.h"
#include "tools/load_settings.h"

namespace lanewise::vulkan {

VkResult EnumerateInstanceVersion(uint32_t* version) {
  *version = kApiVersion;
  return VK_SUCCESS;
}

VkResult CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks*, VkInstance* out) {
  auto instance = std::make_unique<Instance>();
  instance->extensions = enable_extensions(*info);
  instance->physical_device.settings = load_settings();
  instance->physical_device.settings_without_tools = without_tools(instance->physical_device.settings);
  const char* engine = info->pApplicationInfo != nullptr ? info->pApplicationInfo->pEngineName : nullptr;
  const bool is_for_wgpu = engine != nullptr && std::string_view(engine) == "wgpu-hal";
  if (is_for_wgpu && instance->physical_device.settings.poses_as_conformant_to_wgpu)
    instance->physical_device.conformance.major = 1;
  return publish(std::move(instance), out);
}

void DestroyInstance(VkInstance instance, const VkAllocationCallbacks*) { destroy(instance); }

VkResult EnumeratePhysicalDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* out) {
  return enumerate(std::array{handle_of(&unwrap(instance)->physical_device)}, count, out);
}

VkResult EnumeratePhysicalDeviceGroups(VkInstance instance, uint32_t* count, VkPhysicalDeviceGroupProperties* out) {
  const VkPhysicalDeviceGroupProperties group{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GROUP_PROPERTIES,
                                              .physicalDeviceCount = 1,
                                              .physicalDevices = {handle_of(&unwrap(instance)->physical_device)}};
  return enumerate(std::array{group}, count, out);
}

VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info, const VkAllocationCallbacks*,
                      VkDevice* out) {
  auto device = std::make_unique<Device>(*unwrap(physical));
  device->extensions = enable_extensions(*info);
  device->features = enable_features(device->physical, *info);
  // A null descriptor is treated as an empty buffer, so that feature needs bounds checks too.
  if (device->features.contains("robustBufferAccess") || device->features.contains("nullDescriptor"))
    device->bounds_checks = BoundsChecks::silent;
  if (const std::optional<sanitizer::Options>& options = device->physical.settings.sanitizer) {
    const Robustness of_vertices{.defines_overruns = device->features.contains("robustBufferAccess2"),
                                 .defines_null = device->features.contains("nullDescriptor")};
    device->hazards = std::make_shared<hazards::VulkanChecker>(*options, of_vertices);
  }
  note_use(device->physical.settings);
  return publish(std::move(device), out);
}

void DestroyDevice(VkDevice device, const VkAllocationCallbacks*) { destroy(device); }

void GetDeviceQueue(VkDevice device, uint32_t family, uint32_t /*index*/, VkQueue* out) {
  *out = handle_of(&unwrap(device)->queues.at(family));
}

void GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2* info, VkQueue* out) {
  *out = info->flags == 0 ? handle_of(&unwrap(device)->queues.at(info->queueFamilyIndex)) : nullptr;
}

VkResult DeviceWaitIdle(VkDevice device) {
  VkResult result = VK_SUCCESS;
  for (Queue& queue : unwrap(device)->queues) result = queue.wait_until_idle();
  return result;
}

}  // namespace lanewise::vulkan
