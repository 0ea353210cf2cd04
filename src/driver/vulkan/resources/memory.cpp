// Allocates memory, creates buffers, and binds buffers and images. Device memory is ordinary memory of the host.

#include "driver/vulkan/resources/memory.h"

#include "driver/vulkan/device/device.h"
#include "driver/vulkan/resources/images.h"
#include "driver/vulkan/wsi/swapchain.h"
#include "support/bits.h"

namespace lanewise::vulkan {
namespace {

VkMemoryRequirements requirements_for(VkDeviceSize size) {
  return {align_up(size, kMemoryAlignment), kMemoryAlignment, 1};
}

void fill_requirements(VkDeviceSize size, VkMemoryRequirements2& requirements) {
  requirements.memoryRequirements = requirements_for(size);
  fill_next<VkMemoryDedicatedRequirements>(requirements.pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS);
}

}  // namespace

DeviceMemory::DeviceMemory(VkDeviceSize size) {
  if (size <= device_memory_size()) block = ClearedBlock(size, kMemoryAlignment);
  if (block.data() == nullptr) throw Failure{VK_ERROR_OUT_OF_DEVICE_MEMORY};
  allocation.enter({block.data(), size}, &block);
}

VkResult AllocateMemory(VkDevice, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks*, VkDeviceMemory* out) {
  return publish(std::make_unique<DeviceMemory>(info->allocationSize), out);
}

void FreeMemory(VkDevice, VkDeviceMemory memory, const VkAllocationCallbacks*) { destroy(memory); }

VkResult MapMemory(VkDevice, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize, VkMemoryMapFlags, void** out) {
  *out = unwrap(memory)->block.data() + offset;
  return VK_SUCCESS;
}

void UnmapMemory(VkDevice, VkDeviceMemory) {}
VkResult FlushMappedMemoryRanges(VkDevice, uint32_t, const VkMappedMemoryRange*) { return VK_SUCCESS; }
VkResult InvalidateMappedMemoryRanges(VkDevice, uint32_t, const VkMappedMemoryRange*) { return VK_SUCCESS; }

VkResult CreateBuffer(VkDevice, const VkBufferCreateInfo* info, const VkAllocationCallbacks*, VkBuffer* out) {
  if (info->size > device_memory_size()) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return publish(std::make_unique<Buffer>(info->size), out);
}

void DestroyBuffer(VkDevice, VkBuffer buffer, const VkAllocationCallbacks*) { destroy(buffer); }

void GetBufferMemoryRequirements(VkDevice, VkBuffer buffer, VkMemoryRequirements* out) {
  *out = requirements_for(unwrap(buffer)->size);
}

void GetBufferMemoryRequirements2(VkDevice, const VkBufferMemoryRequirementsInfo2* info, VkMemoryRequirements2* out) {
  fill_requirements(unwrap(info->buffer)->size, *out);
}

void GetDeviceBufferMemoryRequirements(VkDevice, const VkDeviceBufferMemoryRequirements* info,
                                       VkMemoryRequirements2* out) {
  fill_requirements(info->pCreateInfo->size, *out);
}

VkResult BindBufferMemory(VkDevice, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
  unwrap(buffer)->address = unwrap(memory)->block.data() + offset;
  return VK_SUCCESS;
}

VkResult BindBufferMemory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo* infos) {
  for (const auto& info : std::span(infos, count))
    BindBufferMemory(device, info.buffer, info.memory, info.memoryOffset);
  return VK_SUCCESS;
}

VkDeviceAddress GetBufferDeviceAddress(VkDevice, const VkBufferDeviceAddressInfo* info) {
  Buffer& buffer = *unwrap(info->buffer);
  buffer.allocation.enter_as_addressable(buffer.bytes(0));
  return reinterpret_cast<VkDeviceAddress>(buffer.address);
}

void GetImageMemoryRequirements(VkDevice, VkImage image, VkMemoryRequirements* out) {
  *out = requirements_for(unwrap(image)->size);
}

void GetImageMemoryRequirements2(VkDevice, const VkImageMemoryRequirementsInfo2* info, VkMemoryRequirements2* out) {
  fill_requirements(unwrap(info->image)->size, *out);
}

void GetDeviceImageMemoryRequirements(VkDevice, const VkDeviceImageMemoryRequirements* info,
                                      VkMemoryRequirements2* out) {
  fill_requirements(Image(*info->pCreateInfo).size, *out);
}

VkResult BindImageMemory(VkDevice, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
  unwrap(image)->memory = unwrap(memory)->block.data() + offset;
  return VK_SUCCESS;
}

VkResult BindImageMemory2(VkDevice device, uint32_t count, const VkBindImageMemoryInfo* infos) {
  for (const auto& info : std::span(infos, count)) {
    const auto* alias = find_next<VkBindImageMemorySwapchainInfoKHR>(
        info.pNext, VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR);
    if (alias != nullptr && alias->swapchain != nullptr) {
      unwrap(info.image)->memory = memory_of_image(alias->swapchain, alias->imageIndex);
    } else {
      BindImageMemory(device, info.image, info.memory, info.memoryOffset);
    }
  }
  return VK_SUCCESS;
}

}  // namespace lanewise::vulkan
