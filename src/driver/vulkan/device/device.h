#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <set>
#include <thread>

#include "driver/vulkan/commands/renderer.h"

namespace lanewise::vulkan {

inline constexpr uint32_t kApiVersion = VK_MAKE_API_VERSION(0, 1, 3, VK_HEADER_VERSION);
inline constexpr uint32_t kMaxBoundSets = 32;
inline constexpr VkDeviceSize kMemoryAlignment = 64;

inline constexpr uint32_t kMaxImageSlices = 2048;
inline constexpr VkSampleCountFlags kSampleCounts = VK_SAMPLE_COUNT_1_BIT | VK_SAMPLE_COUNT_4_BIT;

using Extensions = std::set<std::string, std::less<>>;

struct PhysicalDevice : Dispatchable {
  Settings settings;
  VkConformanceVersion conformance{};
};

struct Instance : Dispatchable {
  PhysicalDevice physical_device;
  Extensions extensions;
};

// Runs submissions in order, on a thread of its own.
struct Queue : Dispatchable {
  explicit Queue(Device& owner);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  void submit(std::function<void()> work);
  VkResult wait_until_idle();
  // The queue's work calls this to wait for what another queue or the host must do.
  VkResult block_until(const std::function<bool()>& condition);
  // These two need the device's mutex.
  bool is_idle() const { return pending_.empty(); }
  bool is_blocked() const { return awaited_ != nullptr && !(*awaited_)(); }

  Device& device;
  Renderer renderer;

 private:
  void serve();

  std::deque<std::function<void()>> pending_;  // the first may be running
  const std::function<bool()>* awaited_ = nullptr;
  std::thread thread_;
};

struct Device : Dispatchable {
  explicit Device(const PhysicalDevice& physical_device) : physical(physical_device) {}

  // Fences, semaphores and queues change only in here, which wakes all who wait.
  void update(const std::function<void()>& change);
  // VK_TIMEOUT, VK_ERROR_DEVICE_LOST, or success once the condition holds.
  VkResult wait_for(const std::function<bool()>& condition, uint64_t nanoseconds = UINT64_MAX);

  const PhysicalDevice& physical;
  Extensions extensions;
  BoundsChecks bounds_checks = BoundsChecks::none;
  std::set<std::string_view> features;
  Blitter blitter{physical.settings};
  std::atomic<bool> is_lost = false;  // it also cancels the running dispatch
  std::mutex mutex;
  std::condition_variable changed;
  std::array<Queue, 2> queues{Queue(*this), Queue(*this)};  // one in each family
};

// These fail unless all that the program asks for is there.
std::set<std::string_view> enable_features(const PhysicalDevice& device, const VkDeviceCreateInfo& info);
Extensions enable_extensions(const VkInstanceCreateInfo& info);
Extensions enable_extensions(const VkDeviceCreateInfo& info);
bool is_device_extension(std::string_view name);
// Makes vkEndCommandBuffer return this.
void fail_recording(VkCommandBuffer commands, VkResult result);

}  // namespace lanewise::vulkan
