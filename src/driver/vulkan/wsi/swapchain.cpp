// Implements swapchains.
//
// In every present mode, vkQueuePresentKHR lets the queue finish and then shows the images itself. But it must not wait
// for anything that the host has yet to do. If the queues are blocked on the host, it shows the images at once if their
// semaphores are signalled, and otherwise leaves that to the queue.

#include "driver/vulkan/wsi/swapchain.h"

#include "driver/vulkan/device/device.h"
#include "driver/vulkan/device/sync.h"
#include "driver/vulkan/resources/memory.h"
#include "driver/vulkan/wsi/surface.h"
#include "support/error.h"
#include "tools/hazards/vulkan_checker.h"

namespace lanewise::vulkan {

struct SwapchainKHR {
  // Holds one of the swapchain's images and the memory behind it.
  struct Slot {
    Image image;
    std::unique_ptr<DeviceMemory> memory;
  };

  // A present that is deferred to a queue's thread may run after the swapchain and the window are destroyed. So it
  // finds the swapchain through this shared link.
  struct Link {
    std::mutex mutex;
    SwapchainKHR* swapchain;  // This becomes null when the swapchain is destroyed.
  };

  // Returns VK_SUBOPTIMAL_KHR if the window no longer has the swapchain's size.
  VkResult status() const {
    const VkExtent2D wanted = surface.extent().value_or(extent);
    return wanted.width == extent.width && wanted.height == extent.height ? VK_SUCCESS : VK_SUBOPTIMAL_KHR;
  }

  const Surface& surface;
  VkExtent2D extent;
  std::deque<Slot> slots;
  std::shared_ptr<Link> link;
  // The device's mutex guards these two.
  std::deque<uint32_t> free;
  uint32_t deferred_presents = 0;
};

namespace {

// Holds all that a presentation follows.
struct Waits {
  std::vector<SemaphorePoint> semaphores;
  hazards::Submission submission;
};

bool are_reached(const Waits& waits) { return std::ranges::all_of(waits.semaphores, &SemaphorePoint::is_reached); }

void check_presentation(hazards::VulkanChecker& checker, const Waits& waits, const Image& image) {
  std::vector<hazards::SyncPoint> points;
  for (const SemaphorePoint& wait : waits.semaphores) points.push_back(wait.sync_point());
  checker.present(waits.submission, points, &image, {image.memory, image.size});
}

// A failure is not reported here, as the swapchain's status will show that the surface has gone.
void show(Device& device, const Waits& waits, SwapchainKHR& swapchain, uint32_t index) {
  if (device.hazards) check_presentation(*device.hazards, waits, swapchain.slots.at(index).image);
  try {
    swapchain.surface.show(swapchain.slots.at(index).image.view(VkImageSubresourceLayers{.layerCount = 1}));
  } catch (const Failure&) {  // NOLINT(bugprone-empty-catch)
  }
  device.update([&] { swapchain.free.push_back(index); });
}

void show_later(Queue& queue, const Waits& waits, const SwapchainKHR& swapchain, uint32_t index) {
  queue.submit([&queue, waits, link = swapchain.link, index] {
    if (queue.block_until([&] { return are_reached(waits); }) != VK_SUCCESS) return;
    const std::scoped_lock lock(link->mutex);
    if (link->swapchain == nullptr) return;
    show(queue.device, waits, *link->swapchain, index);
    queue.device.update([&] { --link->swapchain->deferred_presents; });
  });
}

VkResult present(Queue& queue, const Waits& waits, SwapchainKHR& swapchain, uint32_t index) {
  bool is_deferred = false;
  queue.device.update([&] {
    is_deferred = swapchain.deferred_presents != 0 || !are_reached(waits);
    if (is_deferred) ++swapchain.deferred_presents;
  });
  if (is_deferred) {
    show_later(queue, waits, swapchain, index);
  } else {
    show(queue.device, waits, swapchain, index);
  }
  try {
    return swapchain.status();
  } catch (const Failure& failure) {
    return failure.result;
  }
}

}  // namespace

std::byte* memory_of_image(VkSwapchainKHR swapchain, uint32_t index) {
  return unwrap(swapchain)->slots.at(index).image.memory;
}

VkResult CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR* info, const VkAllocationCallbacks*,
                            VkSwapchainKHR* out) {
  const Surface& surface = surface_of(info->surface);
  if (!surface.is_supported()) fail("the device cannot present to this surface");
  auto swapchain = std::make_unique<SwapchainKHR>(surface, info->imageExtent);
  swapchain->link = std::make_shared<SwapchainKHR::Link>();
  swapchain->link->swapchain = swapchain.get();
  const Image image({.imageType = VK_IMAGE_TYPE_2D,
                     .format = info->imageFormat,
                     .extent = {info->imageExtent.width, info->imageExtent.height, 1},
                     .mipLevels = 1,
                     .arrayLayers = 1,
                     .samples = VK_SAMPLE_COUNT_1_BIT});
  for (uint32_t i = 0; i < info->minImageCount; ++i) {
    SwapchainKHR::Slot& slot =
        swapchain->slots.emplace_back(image, std::make_unique<DeviceMemory>(*unwrap(device), image.size));
    bind_memory(*unwrap(device), slot.image, slot.memory->block.data());
    swapchain->free.push_back(i);
  }
  return publish(std::move(swapchain), out);
}

void DestroySwapchainKHR(VkDevice device, VkSwapchainKHR swapchain, const VkAllocationCallbacks*) {
  if (swapchain == nullptr) return;
  {
    SwapchainKHR::Link& link = *unwrap(swapchain)->link;
    const std::scoped_lock lock(link.mutex);
    link.swapchain = nullptr;
  }
  for (const SwapchainKHR::Slot& slot : unwrap(swapchain)->slots) {
    forget_private_data(&slot.image);
    forget_name(*unwrap(device), &slot.image);
    note_destruction(*unwrap(device), std::as_bytes(std::span(&slot.image, 1)));
  }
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
  // Only a present that was deferred to a queue's thread can free an image during this call, so with none of those
  // there is nothing to wait for.
  bool has_image = false;
  const auto is_decided = [&] {
    has_image = !free.empty();
    return has_image || unwrap(swapchain)->deferred_presents == 0;
  };
  if (unwrap(device)->wait_for(is_decided, timeout) == VK_ERROR_DEVICE_LOST) return VK_ERROR_DEVICE_LOST;
  if (!has_image) return timeout == 0 ? VK_NOT_READY : VK_TIMEOUT;
  const VkResult status = unwrap(swapchain)->status();
  unwrap(device)->update([&] {
    *index = free.front();
    free.pop_front();
    if (hazards::VulkanChecker* checker = unwrap(device)->hazards.get()) {
      const Image* image = &unwrap(swapchain)->slots[*index].image;
      if (semaphore != nullptr) checker->acquire(image, {semaphore});
      if (fence != nullptr) checker->acquire(image, {fence});
    }
    if (semaphore != nullptr) SemaphorePoint::for_signal(semaphore).signal();
    if (fence != nullptr) unwrap(fence)->is_signaled = true;
  });
  return status;
}

VkResult AcquireNextImage2KHR(VkDevice device, const VkAcquireNextImageInfoKHR* info, uint32_t* index) {
  return AcquireNextImageKHR(device, info->swapchain, info->timeout, info->semaphore, info->fence, index);
}

VkResult QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR* info) {
  Queue& queue = *unwrap(handle);
  Waits waits;
  for (VkSemaphore semaphore : std::span(info->pWaitSemaphores, info->waitSemaphoreCount))
    waits.semaphores.push_back(SemaphorePoint::for_wait(semaphore));
  if (queue.device.hazards) waits.submission = queue.device.hazards->submit();
  const auto may_go_on = [&] { return (queue.is_idle() && are_reached(waits)) || queue.device.needs_host(); };
  if (const VkResult result = queue.device.wait_for(may_go_on); result != VK_SUCCESS) return result;
  std::vector<VkResult> results;
  for (uint32_t i = 0; i < info->swapchainCount; ++i)
    results.push_back(present(queue, waits, *unwrap(info->pSwapchains[i]), info->pImageIndices[i]));
  if (info->pResults != nullptr) std::ranges::copy(results, info->pResults);
  return worst_of(results);
}

}  // namespace lanewise::vulkan
