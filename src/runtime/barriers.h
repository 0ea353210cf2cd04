// The commands that order other commands. A queue runs one command at a time, so it ignores the stages and accesses
// that a barrier names. They are recorded anyway, so that a tool can judge whether a GPU would have run the commands in
// the same order.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace lanewise {

// A barrier makes some stages and accesses of later commands wait for some of those of earlier commands.
struct Barrier {
  // The bits are those of VkPipelineStageFlags2 and VkAccessFlags2, which include those of the older flags.
  struct Side {
    uint64_t stages = 0;
    uint64_t accesses = 0;

    bool operator==(const Side&) const = default;
  };

  // Returns a barrier between all reads and writes of all stages.
  static Barrier full() {
    constexpr Side kEverything = {.stages = 0x10000, .accesses = 0x18000};
    return {kEverything, kEverything};
  }

  Side before;
  Side after;
  // The accesses apply only to this memory. If there is no range, they apply to all memory.
  std::optional<std::span<const std::byte>> range;
  // A GPU may rewrite an image when its layout changes, so such a barrier counts as a write to its range.
  bool changes_layout = false;
  bool discards_contents = false;  // The old layout is undefined.
};

struct BarrierCommand {
  std::vector<Barrier> barriers;
};

// Sets or resets an event, once the earlier commands have passed the barriers' `before` sides.
struct SetEventCommand {
  std::atomic<bool>* event;
  bool value;
  std::vector<Barrier> barriers;
};

// Waits until all the events are set. The barriers' `before` sides refer to the commands that came before that.
struct WaitEventCommand {
  std::vector<const std::atomic<bool>*> events;
  std::vector<Barrier> barriers;
};

}  // namespace lanewise
