// Allocates memory, creates buffers, and binds buffers and images. Device memory is ordinary memory of the host.

#include "driver/vulkan/resources/memory.h"

#include "driver/vulkan/device/device.h"
#include "driver/vulkan/resources/images.h"
#include "driver/vulkan/wsi/swapchain.h"
#include "support/bits.h"
#include "tools/hazards/vulkan_checker.h"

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

DeviceMemory::DeviceMemory(const Device& device, VkDeviceSize size) : hazards(device.hazards) {
  if (size <= device_memory_size()) block = ClearedBlock(size, kMemoryAlignment);
  if (block.data() == nullptr) throw Failure{VK_ERROR_OUT_OF_DEVICE_MEMORY};
  allocation.enter({block.data(), size}, &block);
  if (hazards) hazards->allocate(allocation.bytes());
}

DeviceMemory::~DeviceMemory() {
  if (hazards) hazards->free(allocation.bytes());
}

void bind_memory(const Device& device, Image& image, std::byte* memory) {
  image.memory = memory;
  if (!device.hazards) return;
  std::vector<ImageState> planes = image.planes;
  for (const Image::Decoded& decoded : image.decoded) planes.push_back(decoded.texels);
  device.hazards->place(&image, {memory, image.size}, std::move(planes));
}

void forget_name(const Device& device, const void* object) {
  if (device.hazards) device.hazards->forget_name(object);
}

VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks*,
                        VkDeviceMemory* out) {
  return publish(std::make_unique<DeviceMemory>(*unwrap(device), info->allocationSize), out);
}

void FreeMemory(VkDevice, VkDeviceMemory memory, const VkAllocationCallbacks*) { destroy(memory); }

VkResult MapMemory(VkDevice, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize, VkMemoryMapFlags, void** out) {
  DeviceMemory& mapped = *unwrap(memory);
  if (mapped.hazards) mapped.hazards->map(mapped.allocation.bytes());
  *out = mapped.block.data() + offset;
  return VK_SUCCESS;
}

void UnmapMemory(VkDevice, VkDeviceMemory) {}
VkResult FlushMappedMemoryRanges(VkDevice, uint32_t, const VkMappedMemoryRange*) { return VK_SUCCESS; }
VkResult InvalidateMappedMemoryRanges(VkDevice, uint32_t, const VkMappedMemoryRange*) { return VK_SUCCESS; }

VkResult CreateBuffer(VkDevice, const VkBufferCreateInfo* info, const VkAllocationCallbacks*, VkBuffer* out) {
  if (info->size > device_memory_size()) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return publish(std::make_unique<Buffer>(info->size), out);
}

void DestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks*) {
  forget_name(*unwrap(device), buffer);
  destroy(buffer);
}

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

VkResult BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
  unwrap(buffer)->address = unwrap(memory)->block.data() + offset;
  if (unwrap(device)->hazards) unwrap(device)->hazards->place(buffer, unwrap(buffer)->bytes(0));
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

VkResult BindImageMemory(VkDevice device, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
  bind_memory(*unwrap(device), *unwrap(image), unwrap(memory)->block.data() + offset);
  return VK_SUCCESS;
}

VkResult BindImageMemory2(VkDevice device, uint32_t count, const VkBindImageMemoryInfo* infos) {
  for (const auto& info : std::span(infos, count)) {
    const auto* alias = find_next<VkBindImageMemorySwapchainInfoKHR>(
        info.pNext, VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR);
    if (alias != nullptr && alias->swapchain != nullptr) {
      bind_memory(*unwrap(device), *unwrap(info.image), memory_of_image(alias->swapchain, alias->imageIndex));
    } else {
      BindImageMemory(device, info.image, info.memory, info.memoryOffset);
    }
  }
  return VK_SUCCESS;
}

}  // namespace lanewise::vulkan
