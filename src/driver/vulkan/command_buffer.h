#pragma once

#include "driver/vulkan/descriptors.h"
#include "driver/vulkan/device.h"

namespace lanewise::vulkan {

// What earlier commands have bound.
struct ExecutionState {
  struct BoundSet {
    const DescriptorSet* set = nullptr;
    std::vector<uint32_t> dynamic_offsets;
  };

  Device& device;
  const Pipeline* pipeline = nullptr;
  std::array<BoundSet, kMaxBoundSets> sets;
  std::array<std::byte, kMaxPushConstantBytes> push_constants{};
};

using Command = std::function<void(ExecutionState&)>;

struct CommandBuffer : Dispatchable {
  std::vector<Command> commands;
  VkResult status = VK_SUCCESS;
  std::shared_ptr<const DescriptorSet> pushed;  // the next push changes a copy of it

  void reset() {
    commands.clear();
    pushed.reset();
    status = VK_SUCCESS;
  }
  void execute(Device& device) const;
};

inline void record(VkCommandBuffer buffer, Command command) { unwrap(buffer)->commands.push_back(std::move(command)); }

}  // namespace lanewise::vulkan
