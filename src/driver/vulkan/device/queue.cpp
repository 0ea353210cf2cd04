// Submits command buffers to a queue, and runs them on the queue's thread.

#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/commands/execution.h"
#include "driver/vulkan/device/sync.h"
#include "support/float_mode.h"
#include "tools/hazards/vulkan_checker.h"

namespace lanewise::vulkan {
namespace {

// Under the sanitizer, a submission waits up to this long for the queues to do all that they can. A host write to
// memory that is still in use then always comes after the commands, where the check for hazards can see it.
constexpr std::chrono::nanoseconds kLongestWaitAtSubmission = std::chrono::seconds(2);

// A batch is what one VkSubmitInfo asks for.
struct Batch {
  std::vector<SemaphorePoint> waits;
  std::vector<const CommandBuffer*> buffers;
  std::vector<SemaphorePoint> signals;

  void run(Queue& queue) const {
    if (!waits.empty() &&
        queue.block_until([&] { return std::ranges::all_of(waits, &SemaphorePoint::is_reached); }) != VK_SUCCESS) {
      return;
    }
    hazards::VulkanChecker* checker = queue.device.hazards.get();
    if (checker != nullptr) {
      for (const SemaphorePoint& wait : waits) checker->wait(queue.family(), wait.sync_point(), wait.stages);
    }
    for (const CommandBuffer* buffer : buffers) execute(buffer->commands, queue);
    if (checker != nullptr) {
      for (const SemaphorePoint& signal : signals) checker->signal(queue.family(), signal.sync_point(), signal.stages);
    }
    queue.device.update([&] { std::ranges::for_each(signals, &SemaphorePoint::signal); });
  }
};

Batch batch_of(const VkSubmitInfo& info) {
  const auto* chained =
      find_next<VkTimelineSemaphoreSubmitInfo>(info.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  const VkTimelineSemaphoreSubmitInfo values = chained != nullptr ? *chained : VkTimelineSemaphoreSubmitInfo{};
  // The array of values may be null if the list has no timeline semaphore.
  const auto value_at = [](const VkSemaphore* semaphores, const uint64_t* timeline, uint32_t i) {
    return timeline != nullptr && unwrap(semaphores[i])->is_timeline ? timeline[i] : 0;
  };
  Batch batch;
  for (uint32_t i = 0; i < info.waitSemaphoreCount; ++i) {
    batch.waits.push_back(SemaphorePoint::for_wait(info.pWaitSemaphores[i],
                                                   value_at(info.pWaitSemaphores, values.pWaitSemaphoreValues, i)));
    batch.waits.back().stages = info.pWaitDstStageMask[i];
  }
  for (VkCommandBuffer buffer : std::span(info.pCommandBuffers, info.commandBufferCount))
    batch.buffers.push_back(unwrap(buffer));
  for (uint32_t i = 0; i < info.signalSemaphoreCount; ++i) {
    batch.signals.push_back(SemaphorePoint::for_signal(
        info.pSignalSemaphores[i], value_at(info.pSignalSemaphores, values.pSignalSemaphoreValues, i)));
  }
  return batch;
}

Batch batch_of(const VkSubmitInfo2& info) {
  Batch batch;
  for (const auto& wait : std::span(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount))
    batch.waits.emplace_back(SemaphorePoint::for_wait(wait.semaphore, wait.value)).stages = wait.stageMask;
  for (const auto& buffer : std::span(info.pCommandBufferInfos, info.commandBufferInfoCount))
    batch.buffers.push_back(unwrap(buffer.commandBuffer));
  for (const auto& signal : std::span(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount))
    batch.signals.emplace_back(SemaphorePoint::for_signal(signal.semaphore, signal.value)).stages = signal.stageMask;
  return batch;
}

template <class Info>
VkResult submit(Queue& queue, std::span<const Info> infos, VkFence fence) {
  std::vector<Batch> batches;
  for (const Info& info : infos) batches.push_back(batch_of(info));
  hazards::VulkanChecker* checker = queue.device.hazards.get();
  hazards::Submission submission = checker != nullptr ? checker->submit() : hazards::Submission();
  queue.submit([&queue, all = std::move(batches), fence, checker, submission = std::move(submission)] {
    if (checker != nullptr) checker->begin(queue.family(), submission);
    for (const Batch& batch : all) batch.run(queue);
    if (checker != nullptr) {
      checker->signal(queue.family(), {&queue}, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT);
      if (fence != nullptr) checker->signal(queue.family(), {fence}, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT);
    }
    if (fence != nullptr) queue.device.update([&] { unwrap(fence)->is_signaled = true; });
  });
  if (checker != nullptr)
    queue.device.wait_for([&] { return queue.device.needs_host(); }, kLongestWaitAtSubmission.count());
  return queue.device.is_lost ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

}  // namespace

Queue::Queue(Device& owner)
    : device(owner), renderer(owner.physical.settings, owner.blitter, owner.is_lost), thread_([this] { serve(); }) {}

Queue::~Queue() {
  device.update([&] { device.is_lost = true; });
  thread_.join();
}

void Queue::serve() {
  // Variants are compiled on this thread, and constant folding must not depend on the program's floating-point mode.
  const DefaultFloatMode mode;
  const std::function<void()>* work = nullptr;
  const auto find_work = [&] { return (work = pending_.empty() ? nullptr : &pending_.front()) != nullptr; };
  while (device.wait_for(find_work) == VK_SUCCESS) {
    try {
      (*work)();
    } catch (...) {
      result_of_exception(VK_ERROR_DEVICE_LOST);
      device.is_lost = true;
    }
    device.update([&] { pending_.pop_front(); });
  }
}

uint32_t Queue::family() const { return static_cast<uint32_t>(this - device.queues.data()); }

void Queue::submit(std::function<void()> work) {
  device.update([&] { pending_.push_back(std::move(work)); });
}

VkResult Queue::block_until(const std::function<bool()>& condition) {
  device.update([&] { awaited_ = &condition; });
  const VkResult result = device.wait_for(condition);
  device.update([&] { awaited_ = nullptr; });
  return result;
}

VkResult Queue::wait_until_idle() {
  const VkResult result = device.wait_for([&] { return pending_.empty(); });
  if (result == VK_SUCCESS) note_wait(device, {this});
  return result;
}

VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
  return submit(*unwrap(queue), std::span(infos, count), fence);
}

VkResult QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2* infos, VkFence fence) {
  return submit(*unwrap(queue), std::span(infos, count), fence);
}

VkResult QueueWaitIdle(VkQueue queue) { return unwrap(queue)->wait_until_idle(); }

}  // namespace lanewise::vulkan
