// Timestamps, in nanoseconds, and occlusion queries.

#include <cstring>

#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/resources/memory.h"

namespace lanewise::vulkan {

// The device's mutex guards it.
struct QueryPool {
  std::vector<std::optional<uint64_t>> results;
};

namespace {

// With multiview a query takes one place for each view, and may put all its result in the first.
void finish(const ExecutionState& state, VkQueryPool pool, uint32_t query, uint64_t result) {
  state.device.update([&] {
    for (uint32_t i = 0; i < state.renderer.view_count(); ++i)
      unwrap(pool)->results.at(query + i) = i == 0 ? result : 0;
  });
}

}  // namespace

VkResult CreateQueryPool(VkDevice, const VkQueryPoolCreateInfo* info, const VkAllocationCallbacks*, VkQueryPool* out) {
  if (info->queryType != VK_QUERY_TYPE_TIMESTAMP && info->queryType != VK_QUERY_TYPE_OCCLUSION) {
    return VK_ERROR_FEATURE_NOT_PRESENT;
  }
  return publish(std::make_unique<QueryPool>(std::vector<std::optional<uint64_t>>(info->queryCount)), out);
}

void DestroyQueryPool(VkDevice, VkQueryPool pool, const VkAllocationCallbacks*) { destroy(pool); }

void ResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count) {
  unwrap(device)->update([&] { std::fill_n(unwrap(pool)->results.begin() + first, count, std::nullopt); });
}

VkResult GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t, void* out,
                             VkDeviceSize stride, VkQueryResultFlags flags) {
  const size_t size = (flags & VK_QUERY_RESULT_64_BIT) != 0 ? sizeof(uint64_t) : sizeof(uint32_t);
  VkResult result = VK_SUCCESS;
  for (uint32_t i = 0; i < count; ++i) {
    std::optional<uint64_t> value;
    const auto has_come = [&] { return (value = unwrap(pool)->results[first + i]).has_value(); };
    if (unwrap(device)->wait_for(has_come, (flags & VK_QUERY_RESULT_WAIT_BIT) != 0 ? UINT64_MAX : 0) ==
        VK_ERROR_DEVICE_LOST) {
      return VK_ERROR_DEVICE_LOST;
    }
    std::byte* slot = static_cast<std::byte*>(out) + (i * stride);
    const uint64_t is_available = value ? 1 : 0;
    const uint64_t so_far = value.value_or(0);
    if (value || (flags & VK_QUERY_RESULT_PARTIAL_BIT) != 0) std::memcpy(slot, &so_far, size);
    if (!value) result = VK_NOT_READY;
    if ((flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) != 0) std::memcpy(slot + size, &is_available, size);
  }
  return result;
}

void CmdResetQueryPool(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first, uint32_t count) {
  record(buffer, [=](ExecutionState& state) { ResetQueryPool(handle_of(&state.device), pool, first, count); });
}

void CmdBeginQuery(VkCommandBuffer buffer, VkQueryPool, uint32_t, VkQueryControlFlags) {
  record(buffer, [](ExecutionState& state) { state.renderer.begin_counting(); });
}

void CmdEndQuery(VkCommandBuffer buffer, VkQueryPool pool, uint32_t query) {
  record(buffer, [=](ExecutionState& state) { finish(state, pool, query, state.renderer.end_counting()); });
}

void CmdWriteTimestamp2(VkCommandBuffer buffer, VkPipelineStageFlags2, VkQueryPool pool, uint32_t query) {
  record(buffer, [=](ExecutionState& state) {
    state.renderer.flush();
    finish(state, pool, query, std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
  });
}

void CmdWriteTimestamp(VkCommandBuffer buffer, VkPipelineStageFlagBits stage, VkQueryPool pool, uint32_t query) {
  CmdWriteTimestamp2(buffer, stage, pool, query);
}

void CmdCopyQueryPoolResults(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first, uint32_t count,
                             VkBuffer destination, VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags) {
  record(buffer, [=, bytes = unwrap(destination)->bytes(offset)](ExecutionState& state) {
    const auto results = std::span(unwrap(pool)->results).subspan(first, count);
    if ((flags & VK_QUERY_RESULT_WAIT_BIT) != 0)
      state.queue.block_until([&] { return std::ranges::find(results, std::optional<uint64_t>()) == results.end(); });
    GetQueryPoolResults(handle_of(&state.device), pool, first, count, bytes.size(), bytes.data(), stride, flags);
  });
}

}  // namespace lanewise::vulkan
