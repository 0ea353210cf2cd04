// Implements timestamp queries, which count nanoseconds, and occlusion queries.

#include <cstring>

#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/commands/execution.h"
#include "driver/vulkan/device/sync.h"
#include "driver/vulkan/resources/memory.h"
#include "support/error.h"

namespace lanewise::vulkan {

// The device's mutex guards the results.
struct QueryPool {
  std::vector<std::optional<uint64_t>> results;
};

namespace {

QueryResults queries_in(VkQueryPool pool, uint32_t first, uint32_t count) {
  const QueryResults all = unwrap(pool)->results;
  if (size_t{first} + count > all.size()) fail("{} queries from {} on exceed a pool of {}", count, first, all.size());
  return all.subspan(first, count);
}

// With multiview, the command writes one query for each view. The number of views is not known until it runs, so the
// command is given every query from `query` to the end of the pool.
void record_write(VkCommandBuffer buffer, WriteQueryCommand::Source source, VkQueryPool pool, uint32_t query) {
  const QueryResults first = queries_in(pool, query, 1);
  record(buffer, WriteQueryCommand{source, {first.data(), unwrap(pool)->results.size() - query}});
}

CopyQueriesCommand copy_of(QueryResults queries, void* out, VkDeviceSize stride, VkQueryResultFlags flags) {
  const size_t number_bytes = (flags & VK_QUERY_RESULT_64_BIT) != 0 ? sizeof(uint64_t) : sizeof(uint32_t);
  const size_t numbers = (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) != 0 ? 2 : 1;
  return {.queries = queries,
          .to = {static_cast<std::byte*>(out), {numbers * number_bytes, queries.size(), 1}, stride},
          .number_bytes = number_bytes,
          .waits = (flags & VK_QUERY_RESULT_WAIT_BIT) != 0,
          .allows_partial = (flags & VK_QUERY_RESULT_PARTIAL_BIT) != 0};
}

}  // namespace

bool are_available(QueryResults queries) { return std::ranges::all_of(queries, &std::optional<uint64_t>::has_value); }

void copy_results(const CopyQueriesCommand& copy) {
  const size_t size = copy.number_bytes;
  for (size_t i = 0; i < copy.queries.size(); ++i) {
    const std::span<std::byte> row = copy.to.row(i);
    const uint64_t value = copy.queries[i].value_or(0);
    const uint64_t is_available = copy.queries[i] ? 1 : 0;
    if (copy.queries[i] || copy.allows_partial) std::memcpy(row.data(), &value, size);
    if (row.size() > size) std::memcpy(&row[size], &is_available, size);
  }
}

VkResult CreateQueryPool(VkDevice, const VkQueryPoolCreateInfo* info, const VkAllocationCallbacks*, VkQueryPool* out) {
  if (info->queryType != VK_QUERY_TYPE_TIMESTAMP && info->queryType != VK_QUERY_TYPE_OCCLUSION) {
    return VK_ERROR_FEATURE_NOT_PRESENT;
  }
  return publish(std::make_unique<QueryPool>(std::vector<std::optional<uint64_t>>(info->queryCount)), out);
}

void DestroyQueryPool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks*) {
  if (pool != nullptr) note_destruction(*unwrap(device), std::as_bytes(std::span(unwrap(pool)->results)));
  destroy(pool);
}

void ResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count) {
  unwrap(device)->update([&] { std::ranges::fill(queries_in(pool, first, count), std::nullopt); });
}

VkResult GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t, void* out,
                             VkDeviceSize stride, VkQueryResultFlags flags) {
  const CopyQueriesCommand copy = copy_of(queries_in(pool, first, count), out, stride, flags);
  const VkResult waited = unwrap(device)->wait_for([&] { return !copy.waits || are_available(copy.queries); });
  if (waited != VK_SUCCESS) return waited;
  const std::scoped_lock lock(unwrap(device)->mutex);
  copy_results(copy);
  for (const std::optional<uint64_t>& query : copy.queries) {
    if (query) note_wait(*unwrap(device), {&query});
  }
  return are_available(copy.queries) ? VK_SUCCESS : VK_NOT_READY;
}

void CmdResetQueryPool(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first, uint32_t count) {
  record(buffer, ResetQueriesCommand{queries_in(pool, first, count)});
}

void CmdBeginQuery(VkCommandBuffer buffer, VkQueryPool, uint32_t, VkQueryControlFlags) {
  record(buffer, BeginOcclusionCommand{});
}

void CmdEndQuery(VkCommandBuffer buffer, VkQueryPool pool, uint32_t query) {
  record_write(buffer, WriteQueryCommand::Source::occlusion, pool, query);
}

void CmdWriteTimestamp2(VkCommandBuffer buffer, VkPipelineStageFlags2, VkQueryPool pool, uint32_t query) {
  record_write(buffer, WriteQueryCommand::Source::timestamp, pool, query);
}

void CmdWriteTimestamp(VkCommandBuffer buffer, VkPipelineStageFlagBits stage, VkQueryPool pool, uint32_t query) {
  CmdWriteTimestamp2(buffer, stage, pool, query);
}

void CmdCopyQueryPoolResults(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first, uint32_t count,
                             VkBuffer destination, VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags) {
  record(buffer, copy_of(queries_in(pool, first, count), unwrap(destination)->address + offset, stride, flags));
}

}  // namespace lanewise::vulkan
