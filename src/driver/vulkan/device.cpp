// Instances and devices.

#include "driver/vulkan/device.h"

namespace lanewise::vulkan {

VkResult EnumerateInstanceVersion(uint32_t* version) {
  *version = kApiVersion;
  return VK_SUCCESS;
}

VkResult EnumerateInstanceExtensionProperties(const char* layer, uint32_t* count, VkExtensionProperties* /*out*/) {
  *count = 0;
  return layer != nullptr ? VK_ERROR_LAYER_NOT_PRESENT : VK_SUCCESS;
}

VkResult CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks*, VkInstance* out) {
  if (info->enabledExtensionCount != 0) return VK_ERROR_EXTENSION_NOT_PRESENT;
  auto instance = std::make_unique<Instance>();
  instance->physical_device.settings = Settings::from_environment();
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
  check_extensions(*info);
  check_features(*info);
  const auto* chained = find_next<VkPhysicalDeviceFeatures2>(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  const VkPhysicalDeviceFeatures* features = chained != nullptr ? &chained->features : info->pEnabledFeatures;
  auto device = std::make_unique<Device>(*unwrap(physical));
  device->has_robust_buffer_access = features != nullptr && features->robustBufferAccess != VK_FALSE;
  return publish(std::move(device), out);
}

void DestroyDevice(VkDevice device, const VkAllocationCallbacks*) { destroy(device); }

void GetDeviceQueue(VkDevice device, uint32_t /*family*/, uint32_t /*index*/, VkQueue* out) {
  *out = handle_of(&unwrap(device)->queue);
}

void GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2* info, VkQueue* out) {
  *out = info->flags == 0 ? handle_of(&unwrap(device)->queue) : nullptr;
}

VkResult DeviceWaitIdle(VkDevice device) { return unwrap(device)->queue.wait_until_idle(); }

}  // namespace lanewise::vulkan
