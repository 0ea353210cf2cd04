// Timestamps, the only kind of query.

#include <cstring>

#include "driver/vulkan/command_buffer.h"
#include "driver/vulkan/memory.h"

namespace lanewise::vulkan {

// The device's mutex guards it.
struct QueryPool {
  std::vector<std::optional<uint64_t>> nanoseconds;
};

VkResult CreateQueryPool(VkDevice, const VkQueryPoolCreateInfo* info, const VkAllocationCallbacks*, VkQueryPool* out) {
  // Any device can make an occlusion pool, though only a graphics queue can fill one.
  if (info->queryType != VK_QUERY_TYPE_TIMESTAMP && info->queryType != VK_QUERY_TYPE_OCCLUSION) {
    return VK_ERROR_FEATURE_NOT_PRESENT;
  }
  return publish(std::make_unique<QueryPool>(std::vector<std::optional<uint64_t>>(info->queryCount)), out);
}

void DestroyQueryPool(VkDevice, VkQueryPool pool, const VkAllocationCallbacks*) { destroy(pool); }

void ResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count) {
  unwrap(device)->update([&] { std::fill_n(unwrap(pool)->nanoseconds.begin() + first, count, std::nullopt); });
}

VkResult GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t, void* out,
                             VkDeviceSize stride, VkQueryResultFlags flags) {
  const size_t size = (flags & VK_QUERY_RESULT_64_BIT) != 0 ? sizeof(uint64_t) : sizeof(uint32_t);
  VkResult result = VK_SUCCESS;
  for (uint32_t i = 0; i < count; ++i) {
    std::optional<uint64_t> time;
    const auto has_come = [&] { return (time = unwrap(pool)->nanoseconds[first + i]).has_value(); };
    if (unwrap(device)->wait_for(has_come, (flags & VK_QUERY_RESULT_WAIT_BIT) != 0 ? UINT64_MAX : 0) ==
        VK_ERROR_DEVICE_LOST) {
      return VK_ERROR_DEVICE_LOST;
    }
    std::byte* slot = static_cast<std::byte*>(out) + (i * stride);
    const uint64_t is_available = time ? 1 : 0;
    if (time) std::memcpy(slot, &*time, size);
    if (!time) result = VK_NOT_READY;
    if ((flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) != 0) std::memcpy(slot + size, &is_available, size);
  }
  return result;
}

void CmdResetQueryPool(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first, uint32_t count) {
  record(buffer, [=](ExecutionState& state) { ResetQueryPool(handle_of(&state.device), pool, first, count); });
}

void CmdWriteTimestamp2(VkCommandBuffer buffer, VkPipelineStageFlags2, VkQueryPool pool, uint32_t query) {
  record(buffer, [=](ExecutionState& state) {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    state.device.update([&] { unwrap(pool)->nanoseconds[query] = now.count(); });
  });
}

void CmdWriteTimestamp(VkCommandBuffer buffer, VkPipelineStageFlagBits stage, VkQueryPool pool, uint32_t query) {
  CmdWriteTimestamp2(buffer, stage, pool, query);
}

void CmdCopyQueryPoolResults(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first, uint32_t count,
                             VkBuffer destination, VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags) {
  record(buffer, [=, bytes = unwrap(destination)->bytes(offset)](ExecutionState& state) {
    GetQueryPoolResults(handle_of(&state.device), pool, first, count, bytes.size(), bytes.data(), stride, flags);
  });
}

}  // namespace lanewise::vulkan
