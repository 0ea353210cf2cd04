// Checks the commands of one Vulkan device for hazards, and follows which of its memory they have written.
#pragma once

#include "tools/hazards/checker.h"
#include "tools/hazards/vulkan_order.h"

namespace lanewise::hazards {

// Holds what a submission takes over from the host when it is made, since its queue may reach it much later.
struct Submission {
  uint64_t number = 0;
  Clock host;
};

// A queue is named by its index. A signal must be reported before any other thread can see it, and a wait after it has
// ended.
class VulkanChecker final : public Checker {
 public:
  // `of_vertices` says which fetches past a vertex buffer the device's features define.
  VulkanChecker(const sanitizer::Options& given, const Robustness& of_vertices)
      : Checker(given, WatchesHost::yes), vertex_robustness_(of_vertices) {}

  void map(std::span<std::byte> memory);
  // Drops what is known about the fences, semaphores, events or queries in these bytes, which are being destroyed.
  void forget_objects(std::span<const std::byte> objects);

  Submission submit();
  void signal_from_host(const SyncPoint& point);
  void wait_on_host(const SyncPoint& point);

  void begin(uint32_t queue, const Submission& submission);
  void wait(uint32_t queue, const SyncPoint& point, uint64_t stage_flags);
  void signal(uint32_t queue, const SyncPoint& point, uint64_t stage_flags);
  // Calls `execute`, which must carry the command out completely on this thread, and checks what it did.
  void run(uint32_t queue, const Command& command, const Execute& execute);

  // The presentation engine reads the image after the waits. Acquiring the image signals that it has done so.
  void present(const Submission& submission, std::span<const SyncPoint> waits, const void* image,
               std::span<const std::byte> bytes);
  void acquire(const void* image, const SyncPoint& point);

 private:
  // Says where a queue has got to.
  struct Position {
    uint64_t submission = 0;
    uint64_t commands = 0;
    std::shared_ptr<const CommandName> transfer;  // This is the call whose regions are running.
    const BeginRenderPassCommand* pass = nullptr;
    uint32_t subpass = 0;
  };
  class CommandCheck;

  void forget_memory(const Range& range) override { order_.forget_memory(range); }
  void report(Hazards hazards, uint32_t own_commands, const HazardReporter::Advise& advise);

  Robustness vertex_robustness_;
  VulkanOrder order_;
  std::map<uint32_t, Position> positions_;
  uint64_t submissions_ = 0;
  uint32_t running_commands_ = 0;
};

}  // namespace lanewise::hazards
