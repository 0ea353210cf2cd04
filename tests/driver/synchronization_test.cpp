// Tests queues, the objects that order their work, and the API's rules for threads.

#include <thread>

#include "driver/client.h"

namespace lanewise::test {
namespace {

void submit(VkQueue queue, VkCommandBuffer commands, VkFence fence) {
  const VkSubmitInfo submission{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  host::check(vkQueueSubmit(queue, 1, &submission, fence));
}

TEST(Queues, WaitForTheHostToSignal) {
  Client client;
  const host::Buffer data = client.make_buffer(Words{0});
  const VkSemaphoreTypeCreateInfo timeline{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                           VK_SEMAPHORE_TYPE_TIMELINE};
  VkSemaphore semaphore =
      client.make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline});
  VkFence fence = client.make_fence();
  const VkCommandBufferSubmitInfo fill{
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
      client.record([&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, data.handle, 0, 4, 9); })};
  const VkSemaphoreSubmitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, semaphore, 5,
                                   VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
  VkSemaphoreSubmitInfo signal = wait;
  signal.value = 6;
  const VkSubmitInfo2 submission{VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &wait, 1, &fill, 1, &signal};
  ASSERT_EQ(vkQueueSubmit2(client.queue, 1, &submission, fence), VK_SUCCESS);
  EXPECT_EQ(vkWaitForFences(client.device, 1, &fence, VK_TRUE, 1'000'000), VK_TIMEOUT);
  EXPECT_EQ(contents(data), Words{0});

  const VkSemaphoreSignalInfo release{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, semaphore, 5};
  vkSignalSemaphore(client.device, &release);
  EXPECT_EQ(vkWaitForFences(client.device, 1, &fence, VK_TRUE, UINT64_MAX), VK_SUCCESS);
  uint64_t value = 0;
  vkGetSemaphoreCounterValue(client.device, semaphore, &value);
  EXPECT_EQ(value, 6);
  EXPECT_EQ(contents(data), Words{9});
}

TEST(Queues, WaitForEachOther) {
  Client client;
  VkQueue other = nullptr;
  vkGetDeviceQueue(client.device, 1, 0, &other);
  const host::Buffer data = client.make_buffer(Words{0});
  const host::Pipeline count =
      client.pipeline_on(data, shader("void main() { for (int i = 0; i < 99999; ++i) atomicAdd(r[0], 1u); }"));
  VkCommandBuffer commands = client.record([&](VkCommandBuffer buffer) {
    count.bind(buffer);
    vkCmdDispatch(buffer, 1, 1, 1);
  });
  VkSemaphore done = client.make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
  const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkSubmitInfo first{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 1, &commands, 1, &done};
  const VkSubmitInfo second{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 1, &done, &stages};
  for (uint32_t round = 1; round <= 2; ++round) {
    host::check(vkQueueSubmit(client.queue, 1, &first, nullptr));
    host::check(vkQueueSubmit(other, 1, &second, nullptr));
    host::check(vkQueueWaitIdle(other));
    EXPECT_EQ(contents(data), Words{99999 * round});
    host::check(vkDeviceWaitIdle(client.device));
  }
}

TEST(Events, PassBetweenTheHostAndAQueue) {
  Client client;
  VkEvent from_host = client.make(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  VkEvent from_queue = client.make(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  EXPECT_EQ(vkGetEventStatus(client.device, from_queue), VK_EVENT_RESET);
  host::check(vkSetEvent(client.device, from_host));
  client.run(client.record([&](VkCommandBuffer commands) {
    vkCmdWaitEvents(commands, 1, &from_host, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, nullptr,
                    0, nullptr, 0, nullptr);
    vkCmdResetEvent(commands, from_host, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    vkCmdSetEvent(commands, from_queue, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  }));
  EXPECT_EQ(vkGetEventStatus(client.device, from_host), VK_EVENT_RESET);
  EXPECT_EQ(vkGetEventStatus(client.device, from_queue), VK_EVENT_SET);
}

TEST(Timestamps, ComeInOrderAndSayWhenTheyAreMissing) {
  Client client;
  VkQueryPool pool = client.make(vkCreateQueryPool, vkDestroyQueryPool,
                                 {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 3});
  const host::Buffer copy = client.make_buffer(Words(2));
  client.run(client.record([&](VkCommandBuffer commands) {
    vkCmdResetQueryPool(commands, pool, 0, 3);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
    vkCmdWriteTimestamp2(commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, pool, 1);
    vkCmdCopyQueryPoolResults(commands, pool, 0, 2, copy.handle, 0, 4, VK_QUERY_RESULT_WAIT_BIT);
  }));
  struct Result {
    uint64_t time;
    uint64_t is_available;
  };
  std::array<Result, 3> results{};
  EXPECT_EQ(vkGetQueryPoolResults(client.device, pool, 0, 3, sizeof(results), results.data(), sizeof(Result),
                                  VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT),
            VK_NOT_READY);
  EXPECT_GT(results[0].time, 0);
  EXPECT_LE(results[0].time, results[1].time);
  EXPECT_EQ(results[1].is_available, 1);
  EXPECT_EQ(results[2].is_available, 0);
  EXPECT_EQ(contents(copy), (Words{static_cast<uint32_t>(results[0].time), static_cast<uint32_t>(results[1].time)}));
}

TEST(OcclusionPools, AreMadeAndStayEmpty) {
  Client client;
  VkQueryPool pool = client.make(vkCreateQueryPool, vkDestroyQueryPool,
                                 {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_OCCLUSION, 1});
  client.run(client.record([&](VkCommandBuffer commands) { vkCmdResetQueryPool(commands, pool, 0, 1); }));
  uint32_t count = 0;
  EXPECT_EQ(vkGetQueryPoolResults(client.device, pool, 0, 1, sizeof(count), &count, sizeof(count), 0), VK_NOT_READY);
}

// The `threads` preset runs this under ThreadSanitizer.
TEST(Threads, ShareADeviceAQueueAndACache) {
  Client client;
  const Words spirv = shader(R"(layout(local_size_x = 64) in;
      layout(constant_id = 0) const uint amount = 0u;
      void main() { atomicAdd(r[0], amount); })");
  VkPipelineCache cache = client.make_cache();
  std::mutex queue_mutex;
  const auto work = [&] {
    for (uint32_t amount = 1; amount <= 5; ++amount) {
      const VkSpecializationMapEntry entry{0, 0, sizeof(amount)};
      const VkSpecializationInfo specialization{1, &entry, sizeof(amount), &amount};
      const host::Buffer sum = client.make_buffer(Words{0});
      const host::Pipeline pipeline =
          client.pipeline_on(sum, spirv, {.specialization = &specialization, .cache = cache});
      VkCommandBuffer commands = client.record([&](VkCommandBuffer buffer) {
        pipeline.bind(buffer);
        vkCmdDispatch(buffer, 100, 1, 1);
      });
      VkFence fence = client.make_fence();
      {
        const std::scoped_lock lock(queue_mutex);
        submit(client.queue, commands, fence);
      }
      EXPECT_EQ(vkWaitForFences(client.device, 1, &fence, VK_TRUE, UINT64_MAX), VK_SUCCESS);
      EXPECT_EQ(contents(sum), Words{6400 * amount});
    }
  };
  std::array<std::jthread, 4> threads;
  for (std::jthread& thread : threads) thread = std::jthread(work);
}

}  // namespace
}  // namespace lanewise::test
