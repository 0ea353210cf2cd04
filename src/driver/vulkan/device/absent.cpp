// Answers the program's questions about what the device lacks: sparse and external resources, other devices, and tools.

#include "driver/vulkan/common.h"

namespace lanewise::vulkan {

void GetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice, VkFormat, VkImageType, VkSampleCountFlagBits,
                                                  VkImageUsageFlags, VkImageTiling, uint32_t* count,
                                                  VkSparseImageFormatProperties*) {
  *count = 0;
}

void GetPhysicalDeviceSparseImageFormatProperties2(VkPhysicalDevice, const VkPhysicalDeviceSparseImageFormatInfo2*,
                                                   uint32_t* count, VkSparseImageFormatProperties2*) {
  *count = 0;
}

void GetImageSparseMemoryRequirements(VkDevice, VkImage, uint32_t* count, VkSparseImageMemoryRequirements*) {
  *count = 0;
}

void GetImageSparseMemoryRequirements2(VkDevice, const VkImageSparseMemoryRequirementsInfo2*, uint32_t* count,
                                       VkSparseImageMemoryRequirements2*) {
  *count = 0;
}

void GetDeviceImageSparseMemoryRequirements(VkDevice, const VkDeviceImageMemoryRequirements*, uint32_t* count,
                                            VkSparseImageMemoryRequirements2*) {
  *count = 0;
}

void GetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice, const VkPhysicalDeviceExternalBufferInfo* info,
                                               VkExternalBufferProperties* out) {
  out->externalMemoryProperties = {.compatibleHandleTypes = static_cast<VkFlags>(info->handleType)};
}

void GetPhysicalDeviceExternalFenceProperties(VkPhysicalDevice, const VkPhysicalDeviceExternalFenceInfo*,
                                              VkExternalFenceProperties* out) {
  *out = {out->sType, out->pNext};
}

void GetPhysicalDeviceExternalSemaphoreProperties(VkPhysicalDevice, const VkPhysicalDeviceExternalSemaphoreInfo*,
                                                  VkExternalSemaphoreProperties* out) {
  *out = {out->sType, out->pNext};
}

void GetDeviceGroupPeerMemoryFeatures(VkDevice, uint32_t, uint32_t, uint32_t, VkPeerMemoryFeatureFlags* features) {
  *features = VK_PEER_MEMORY_FEATURE_COPY_DST_BIT;
}

void CmdSetDeviceMask(VkCommandBuffer, uint32_t) {}

VkResult GetPhysicalDeviceToolProperties(VkPhysicalDevice, uint32_t* count, VkPhysicalDeviceToolProperties*) {
  *count = 0;
  return VK_SUCCESS;
}

}  // namespace lanewise::vulkan
