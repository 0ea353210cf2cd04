// The device has buffers only, so it supports no format.

#include "driver/vulkan/common.h"

namespace lanewise::vulkan {

void GetPhysicalDeviceFormatProperties(VkPhysicalDevice, VkFormat, VkFormatProperties* properties) { *properties = {}; }

void GetPhysicalDeviceFormatProperties2(VkPhysicalDevice, VkFormat, VkFormatProperties2* properties) {
  properties->formatProperties = {};
  for_each_next(properties->pNext, [](VkBaseOutStructure& link) {
    if (link.sType == VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3)
      reinterpret_cast<VkFormatProperties3&>(link) = {link.sType, link.pNext};
  });
}

VkResult GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice, VkFormat, VkImageType, VkImageTiling,
                                                VkImageUsageFlags, VkImageCreateFlags,
                                                VkImageFormatProperties* properties) {
  *properties = {};
  return VK_ERROR_FORMAT_NOT_SUPPORTED;
}

VkResult GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice, const VkPhysicalDeviceImageFormatInfo2*,
                                                 VkImageFormatProperties2* properties) {
  properties->imageFormatProperties = {};
  return VK_ERROR_FORMAT_NOT_SUPPORTED;
}

void GetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice, VkFormat, VkImageType, VkSampleCountFlagBits,
                                                  VkImageUsageFlags, VkImageTiling, uint32_t* count,
                                                  VkSparseImageFormatProperties*) {
  *count = 0;
}

void GetPhysicalDeviceSparseImageFormatProperties2(VkPhysicalDevice, const VkPhysicalDeviceSparseImageFormatInfo2*,
                                                   uint32_t* count, VkSparseImageFormatProperties2*) {
  *count = 0;
}

VkResult GetPhysicalDeviceToolProperties(VkPhysicalDevice, uint32_t* count, VkPhysicalDeviceToolProperties*) {
  *count = 0;
  return VK_SUCCESS;
}

}  // namespace lanewise::vulkan
