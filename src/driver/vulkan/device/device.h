// Defines the instance, the physical device, the device and its queues.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <set>
#include <thread>

#include "driver/vulkan/resources/images.h"
#include "graphics/renderer.h"

namespace lanewise::hazards {
class VulkanChecker;
}

namespace lanewise::vulkan {

inline constexpr uint32_t kApiVersion = VK_MAKE_API_VERSION(0, 1, 3, VK_HEADER_VERSION);
inline constexpr uint32_t kMaxBoundSets = 32;
inline constexpr VkDeviceSize kMemoryAlignment = 64;

inline constexpr uint32_t kMaxImageSlices = 2048;
inline constexpr VkSampleCountFlags kSampleCounts = VK_SAMPLE_COUNT_1_BIT | VK_SAMPLE_COUNT_4_BIT;

using Extensions = std::set<std::string, std::less<>>;

struct PhysicalDevice : Dispatchable {
  Settings settings;
  Settings settings_without_tools;  // These are for the driver's own kernels, which there is no need to check.
  VkConformanceVersion conformance{};
};

struct Instance : Dispatchable {
  PhysicalDevice physical_device;
  Extensions extensions;
};

// A queue runs its submissions in order, on a thread of its own.
struct Queue : Dispatchable {
  explicit Queue(Device& owner);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  uint32_t family() const;
  void submit(std::function<void()> work);
  VkResult wait_until_idle();
  // The queue's own thread calls this to wait for something that another queue or the host must do.
  VkResult block_until(const std::function<bool()>& condition);
  // The caller of these two must hold the device's mutex.
  bool is_idle() const { return pending_.empty(); }
  bool is_blocked() const { return awaited_ != nullptr && !(*awaited_)(); }

  Device& device;
  Renderer renderer;

 private:
  void serve();

  std::deque<std::function<void()>> pending_;       // A submission stays at the front while it runs.
  const std::function<bool()>* awaited_ = nullptr;  // The queue is blocked until this condition holds.
  std::thread thread_;
};

struct Device : Dispatchable {
  explicit Device(const PhysicalDevice& physical_device) : physical(physical_device) {}

  // Makes a change under the mutex, and wakes every thread that waits. Fences, semaphores, events, queries and queues
  // must change only in this way.
  void update(const std::function<void()>& change);
  // Returns VK_SUCCESS once the condition holds, or else VK_TIMEOUT or VK_ERROR_DEVICE_LOST.
  VkResult wait_for(const std::function<bool()>& condition, uint64_t nanoseconds = UINT64_MAX);
  // Returns whether no queue can go on until the host signals something or submits more work. The caller must hold the
  // mutex.
  bool needs_host() const;

  const PhysicalDevice& physical;
  Extensions extensions;
  BoundsChecks bounds_checks = BoundsChecks::none;
  std::set<std::string_view> features;
  Blitter blitter{physical.settings_without_tools};
  std::shared_ptr<hazards::VulkanChecker> hazards;  // This is null without the sanitizer.
  std::atomic<bool> is_lost = false;                // Setting this also cancels any running dispatch.
  std::mutex mutex;
  std::condition_variable changed;
  std::array<Queue, 2> queues{Queue(*this), Queue(*this)};  // Each queue family has one queue.
};

// These return what the program has asked to enable, and fail if the driver lacks any of it.
std::set<std::string_view> enable_features(const PhysicalDevice& device, const VkDeviceCreateInfo& info);
Extensions enable_extensions(const VkInstanceCreateInfo& info);
Extensions enable_extensions(const VkDeviceCreateInfo& info);
bool is_device_extension(std::string_view name);
// Makes vkEndCommandBuffer return this result, since the commands that record cannot return one.
void fail_recording(VkCommandBuffer commands, VkResult result);

}  // namespace lanewise::vulkan
