#include "driver/vulkan/command_buffer.h"
#include "driver/vulkan/sync.h"
#include "support/float_mode.h"

namespace lanewise::vulkan {
namespace {

struct Point {
  Semaphore* semaphore;
  uint64_t value;

  Point(VkSemaphore handle, uint64_t timeline_value)
      : semaphore(unwrap(handle)), value(semaphore->is_timeline ? timeline_value : 1) {}
};

struct Batch {
  std::vector<Point> waits;
  std::vector<const CommandBuffer*> buffers;
  std::vector<Point> signals;

  void run(Queue& queue) const {
    Device& device = queue.device;
    for (const Point& wait : waits) {
      if (device.wait_for([&] { return wait.semaphore->value >= wait.value; }) != VK_SUCCESS) return;
      if (!wait.semaphore->is_timeline) device.update([&] { wait.semaphore->value = 0; });
    }
    for (const CommandBuffer* buffer : buffers) buffer->execute(device, queue.renderer);
    device.update([&] {
      for (const Point& signal : signals) signal.semaphore->value = signal.value;
    });
  }
};

Batch batch_of(const VkSubmitInfo& info) {
  const auto* chained =
      find_next<VkTimelineSemaphoreSubmitInfo>(info.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  const VkTimelineSemaphoreSubmitInfo values = chained != nullptr ? *chained : VkTimelineSemaphoreSubmitInfo{};
  const auto points = [](std::span<const VkSemaphore> semaphores, std::span<const uint64_t> timeline) {
    std::vector<Point> list;
    for (size_t i = 0; i < semaphores.size(); ++i)
      list.emplace_back(semaphores[i], i < timeline.size() ? timeline[i] : 0);
    return list;
  };
  Batch batch{.waits = points({info.pWaitSemaphores, info.waitSemaphoreCount},
                              {values.pWaitSemaphoreValues, values.waitSemaphoreValueCount}),
              .signals = points({info.pSignalSemaphores, info.signalSemaphoreCount},
                                {values.pSignalSemaphoreValues, values.signalSemaphoreValueCount})};
  for (VkCommandBuffer buffer : std::span(info.pCommandBuffers, info.commandBufferCount))
    batch.buffers.push_back(unwrap(buffer));
  return batch;
}

Batch batch_of(const VkSubmitInfo2& info) {
  Batch batch;
  for (const auto& wait : std::span(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount))
    batch.waits.emplace_back(wait.semaphore, wait.value);
  for (const auto& buffer : std::span(info.pCommandBufferInfos, info.commandBufferInfoCount))
    batch.buffers.push_back(unwrap(buffer.commandBuffer));
  for (const auto& signal : std::span(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount))
    batch.signals.emplace_back(signal.semaphore, signal.value);
  return batch;
}

template <class Info>
VkResult submit(Queue& queue, std::span<const Info> infos, VkFence fence) {
  std::vector<Batch> batches;
  for (const Info& info : infos) batches.push_back(batch_of(info));
  queue.submit([&queue, all = std::move(batches), fence] {
    for (const Batch& batch : all) batch.run(queue);
    if (fence != nullptr) queue.device.update([&] { unwrap(fence)->is_signaled = true; });
  });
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
  const DefaultFloatMode mode;  // variants are compiled here, and constants fold in the host's arithmetic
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

void Queue::submit(std::function<void()> work) {
  device.update([&] { pending_.push_back(std::move(work)); });
}

VkResult Queue::wait_until_idle() {
  return device.wait_for([&] { return pending_.empty(); });
}

VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
  return submit(*unwrap(queue), std::span(infos, count), fence);
}

VkResult QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2* infos, VkFence fence) {
  return submit(*unwrap(queue), std::span(infos, count), fence);
}

VkResult QueueWaitIdle(VkQueue queue) { return unwrap(queue)->wait_until_idle(); }

}  // namespace lanewise::vulkan
