// Tests swapchains.

#include "driver/client.h"

namespace lanewise::test {
namespace {

constexpr uint32_t kImages = 2;

class Presentation : public testing::Test {
 protected:
  explicit Presentation(bool validates = true)
      : client({.validates = validates,
                .extensions = {VK_KHR_SWAPCHAIN_EXTENSION_NAME},
                .instance_extensions = {VK_KHR_SURFACE_EXTENSION_NAME, VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME}}) {
    const VkHeadlessSurfaceCreateInfoEXT headless{VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    VkSurfaceKHR surface = nullptr;
    host::check(vkCreateHeadlessSurfaceEXT(client.instance, &headless, nullptr, &surface));
    client.at_close([this, surface] { vkDestroySurfaceKHR(client.instance, surface, nullptr); });
    const VkSwapchainCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                        .surface = surface,
                                        .minImageCount = kImages,
                                        .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                        .imageExtent = {5, 3},
                                        .imageArrayLayers = 1,
                                        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR};
    host::check(vkCreateSwapchainKHR(client.device, &info, nullptr, &swapchain));
  }

  ~Presentation() override { vkDestroySwapchainKHR(client.device, swapchain, nullptr); }

  // Acquires each image once, to give it the layout for presenting.
  void prepare_images() {
    std::array<VkImage, kImages> images{};
    uint32_t count = 0;
    host::check(vkGetSwapchainImagesKHR(client.device, swapchain, &count, nullptr));
    ASSERT_EQ(count, kImages);
    host::check(vkGetSwapchainImagesKHR(client.device, swapchain, &count, images.data()));
    for (uint32_t i = 0; i < kImages; ++i) {
      ASSERT_EQ(acquire(0), i);
      const VkImageMemoryBarrier change{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        .newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                                        .image = images.at(i),
                                        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
      client.run(client.record([&](VkCommandBuffer commands) { host::barrier(commands, change); }));
      present(i);
    }
  }

  std::optional<uint32_t> acquire(uint64_t timeout) {
    VkFence fence = client.make_fence();
    uint32_t index = 0;
    if (vkAcquireNextImageKHR(client.device, swapchain, timeout, nullptr, fence, &index) != VK_SUCCESS)
      return std::nullopt;
    EXPECT_EQ(vkWaitForFences(client.device, 1, &fence, VK_TRUE, 0), VK_SUCCESS);
    return index;
  }

  void present(uint32_t index, VkSemaphore after = nullptr) const {
    const VkPresentInfoKHR info{
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, after != nullptr ? 1U : 0U, &after, 1, &swapchain, &index};
    EXPECT_EQ(vkQueuePresentKHR(client.queue, &info), VK_SUCCESS);
  }

  VkSemaphore make_semaphore(VkSemaphoreType type) {
    const VkSemaphoreTypeCreateInfo typed{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr, type};
    return client.make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &typed});
  }

  // Submits an empty batch. Either semaphore may be null, and a timeline semaphore uses the value 1.
  void submit(VkSemaphore after, VkSemaphore signalled) const {
    const VkSemaphoreSubmitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, after, 1,
                                     VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    VkSemaphoreSubmitInfo signal = wait;
    signal.semaphore = signalled;
    const VkSubmitInfo2 batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                              .waitSemaphoreInfoCount = after != nullptr ? 1U : 0U,
                              .pWaitSemaphoreInfos = &wait,
                              .signalSemaphoreInfoCount = signalled != nullptr ? 1U : 0U,
                              .pSignalSemaphoreInfos = &signal};
    host::check(vkQueueSubmit2(client.queue, 1, &batch, nullptr));
  }

  void signal_and_finish(VkSemaphore timeline) const {
    const VkSemaphoreSignalInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, timeline, 1};
    host::check(vkSignalSemaphore(client.device, &info));
    host::check(vkQueueWaitIdle(client.queue));
  }

  Client client;
  VkSwapchainKHR swapchain = nullptr;
};

// Vulkan forbids a present whose semaphore depends on a signal that has not been submitted, but programs do it.
class EarlyPresentation : public Presentation {
 protected:
  EarlyPresentation() : Presentation(false) {}
};

TEST_F(Presentation, HandsOutTheImagesInTurn) {
  prepare_images();
  VkSemaphore drawn = make_semaphore(VK_SEMAPHORE_TYPE_BINARY);
  for (const uint32_t index : {0, 1, 0}) {
    ASSERT_EQ(acquire(0), index);
    submit(nullptr, drawn);
    present(index, drawn);
  }
  host::check(vkQueueWaitIdle(client.queue));
}

TEST_F(Presentation, GoesOnWhileTheQueueWaitsForTheHost) {
  prepare_images();
  VkSemaphore timeline = make_semaphore(VK_SEMAPHORE_TYPE_TIMELINE);
  submit(timeline, nullptr);
  for (const uint32_t index : {0, 1, 0, 1}) {
    EXPECT_EQ(acquire(UINT64_MAX), index);
    present(index);
  }
  signal_and_finish(timeline);
}

TEST_F(EarlyPresentation, KeepsAnImageUntilItsSemaphoreIsSignalled) {
  VkSemaphore timeline = make_semaphore(VK_SEMAPHORE_TYPE_TIMELINE);
  VkSemaphore drawn = make_semaphore(VK_SEMAPHORE_TYPE_BINARY);
  for (const uint32_t index : {0, 1}) {
    ASSERT_EQ(acquire(0), index);
    submit(timeline, drawn);
    present(index, drawn);
  }
  EXPECT_EQ(acquire(0), std::nullopt);
  signal_and_finish(timeline);
  EXPECT_EQ(acquire(0), 0);
  EXPECT_EQ(acquire(0), 1);
}

TEST_F(EarlyPresentation, MayOutlastItsSwapchain) {
  VkSemaphore timeline = make_semaphore(VK_SEMAPHORE_TYPE_TIMELINE);
  VkSemaphore drawn = make_semaphore(VK_SEMAPHORE_TYPE_BINARY);
  ASSERT_EQ(acquire(0), 0);
  submit(timeline, drawn);
  present(0, drawn);
  vkDestroySwapchainKHR(client.device, std::exchange(swapchain, nullptr), nullptr);
  signal_and_finish(timeline);
}

}  // namespace
}  // namespace lanewise::test
