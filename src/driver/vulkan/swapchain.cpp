// An image is shown before vkQueuePresentKHR returns, whatever the mode, so one that is not acquired is always ready.

#include "driver/vulkan/swapchain.h"

#include "driver/vulkan/device.h"
#include "driver/vulkan/surface.h"
#include "driver/vulkan/sync.h"
#include "support/cleared_block.h"

namespace lanewise::vulkan {

struct SwapchainKHR {
  struct Slot {
    Image image;
    ClearedBlock memory;
  };

  // VK_SUBOPTIMAL_KHR once the window has another size.
  VkResult status() const {
    const VkExtent2D wanted = surface.extent().value_or(extent);
    return wanted.width == extent.width && wanted.height == extent.height ? VK_SUCCESS : VK_SUBOPTIMAL_KHR;
  }

  const SurfaceKHR& surface;
  VkExtent2D extent;
  std::deque<Slot> slots;
  std::deque<uint32_t> free;
};

namespace {

VkResult present(SwapchainKHR& swapchain, uint32_t index) {
  swapchain.free.push_back(index);
  try {
    swapchain.surface.show(swapchain.slots.at(index).image.view(VkImageSubresourceLayers{.layerCount = 1}));
    return swapchain.status();
  } catch (const Failure& failure) {
    return failure.result;
  }
}

}  // namespace

std::byte* memory_of_image(VkSwapchainKHR swapchain, uint32_t index) {
  return unwrap(swapchain)->slots.at(index).image.memory;
}

VkResult CreateSwapchainKHR(VkDevice, const VkSwapchainCreateInfoKHR* info, const VkAllocationCallbacks*,
                            VkSwapchainKHR* out) {
  auto swapchain = std::make_unique<SwapchainKHR>(*unwrap(info->surface), info->imageExtent);
  Image image({.imageType = VK_IMAGE_TYPE_2D,
               .format = info->imageFormat,
               .extent = {info->imageExtent.width, info->imageExtent.height, 1},
               .mipLevels = 1,
               .arrayLayers = 1,
               .samples = VK_SAMPLE_COUNT_1_BIT});
  for (uint32_t i = 0; i < info->minImageCount; ++i) {
    ClearedBlock memory(image.size, kMemoryAlignment);
    image.memory = memory.data();
    if (image.memory == nullptr) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    swapchain->slots.push_back({image, std::move(memory)});
    swapchain->free.push_back(i);
  }
  return publish(std::move(swapchain), out);
}

void DestroySwapchainKHR(VkDevice, VkSwapchainKHR swapchain, const VkAllocationCallbacks*) {
  if (swapchain == nullptr) return;
  for (const SwapchainKHR::Slot& slot : unwrap(swapchain)->slots) forget_private_data(&slot.image);
  destroy(swapchain);
}

VkResult GetSwapchainImagesKHR(VkDevice, VkSwapchainKHR swapchain, uint32_t* count, VkImage* out) {
  std::vector<VkImage> images;
  for (SwapchainKHR::Slot& slot : unwrap(swapchain)->slots) images.push_back(handle_of(&slot.image));
  return enumerate(images, count, out);
}

VkResult AcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout, VkSemaphore semaphore,
                             VkFence fence, uint32_t* index) {
  std::deque<uint32_t>& free = unwrap(swapchain)->free;
  if (free.empty()) return timeout == 0 ? VK_NOT_READY : VK_TIMEOUT;
  const VkResult status = unwrap(swapchain)->status();
  *index = free.front();
  free.pop_front();
  unwrap(device)->update([&] {
    if (semaphore != nullptr) unwrap(semaphore)->value = 1;
    if (fence != nullptr) unwrap(fence)->is_signaled = true;
  });
  return status;
}

VkResult AcquireNextImage2KHR(VkDevice device, const VkAcquireNextImageInfoKHR* info, uint32_t* index) {
  return AcquireNextImageKHR(device, info->swapchain, info->timeout, info->semaphore, info->fence, index);
}

VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR* info) {
  const VkSubmitInfo waits{.waitSemaphoreCount = info->waitSemaphoreCount, .pWaitSemaphores = info->pWaitSemaphores};
  QueueSubmit(queue, 1, &waits, nullptr);
  if (const VkResult result = QueueWaitIdle(queue); result != VK_SUCCESS) return result;
  std::vector<VkResult> results;
  for (uint32_t i = 0; i < info->swapchainCount; ++i)
    results.push_back(present(*unwrap(info->pSwapchains[i]), info->pImageIndices[i]));
  if (info->pResults != nullptr) std::ranges::copy(results, info->pResults);
  return worst_of(results);
}

}  // namespace lanewise::vulkan
