// The Vulkan driver, through Khronos's loader and under its validation layer.

#include <gtest/gtest.h>

#include <array>

#include "frontend/source/source.h"
#include "host/host.h"

namespace lanewise::test {
namespace {

using Words = std::vector<uint32_t>;

class Variable {
 public:
  // NOLINTBEGIN(concurrency-mt-unsafe): no driver is running
  Variable(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { unsetenv(name_); }
  // NOLINTEND(concurrency-mt-unsafe)

 private:
  const char* name_;
};

Words shader(const std::string& text) {
  return compile_source(
      "#version 450\n#extension GL_KHR_shader_subgroup_arithmetic : require\n"
      "#extension GL_EXT_debug_printf : require\nlayout(binding = 0) buffer B { uint r[]; };\n" +
          text,
      {.path = "test.comp"});
}

Words contents(const host::Buffer& buffer) { return {buffer.words.begin(), buffer.words.end()}; }

class Client : public host::Session {
 public:
  explicit Client(bool validates = true, bool is_robust = false) : Session({LANEWISE_MANIFEST, validates, is_robust}) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { EXPECT_EQ(close(), std::vector<std::string>()); }

  host::Pipeline pipeline_on(const host::Buffer& buffer, const Words& spirv,
                             const host::PipelineOptions& options = {}) {
    return make_pipeline(spirv, std::array{VkDescriptorBufferInfo{buffer.handle, 0, VK_WHOLE_SIZE}}, options);
  }

  Words compute(const Words& spirv, const Words& initial, const host::PipelineOptions& options = {}) {
    const host::Buffer buffer = make_buffer(initial);
    const host::Pipeline pipeline = pipeline_on(buffer, spirv, options);
    run(record([&](VkCommandBuffer commands) {
      pipeline.bind(commands);
      vkCmdDispatch(commands, 1, 1, 1);
    }));
    return contents(buffer);
  }

  // The default, the smallest and the largest.
  Words subgroup_sizes() {
    VkPhysicalDeviceSubgroupSizeControlProperties control{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
    VkPhysicalDeviceSubgroupProperties subgroups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, &control};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
    vkGetPhysicalDeviceProperties2(physical, &properties);
    return {subgroups.subgroupSize, control.minSubgroupSize, control.maxSubgroupSize};
  }
};

// The action must fail with a Vulkan error; this is what the driver said.
std::string complaint_about(const std::function<void()>& action) {
  testing::internal::CaptureStderr();
  EXPECT_THROW(action(), host::Error);
  return testing::internal::GetCapturedStderr();
}

constexpr const char* kCountLanes = "layout(local_size_x = 128) in; void main() { r[0] = subgroupAdd(1u); }";

TEST(Driver, RunsAtAnyRequiredSubgroupSize) {
  for (const char* target : {"cpu", "interp"}) {
    const Variable variable("LANEWISE_TARGET", target);
    Client client;
    EXPECT_EQ(client.subgroup_sizes(), (Words{32, 4, 128}));
    EXPECT_EQ(client.compute(shader(kCountLanes), {0}), Words{32});
    for (uint32_t size = 4; size <= 128; size *= 2)
      EXPECT_EQ(client.compute(shader(kCountLanes), {0}, {size}), Words{size});
  }
}

TEST(Driver, HasOneSubgroupSizeWhenTold) {
  const Variable variable("LANEWISE_SUBGROUP_SIZE", "64");
  Client client(false);
  EXPECT_EQ(client.subgroup_sizes(), (Words{64, 64, 64}));
  EXPECT_EQ(client.compute(shader(kCountLanes), {0}), Words{64});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "subgroups of 32",
                      complaint_about([&] { client.compute(shader(kCountLanes), {0}, {32}); }));
}

TEST(Driver, ReportsBadSettings) {
  for (const char* name : {"LANEWISE_SUBGROUP_SIZE", "LANEWISE_TARGET", "LANEWISE_CPU", "LANEWISE_THREADS",
                           "LANEWISE_DEVICE_TYPE", "LANEWISE_SANITIZE"}) {
    const Variable variable(name, "5x");
    EXPECT_PRED_FORMAT2(testing::IsSubstring, std::string(name) + " is '5x'",
                        complaint_about([] { const Client client; }));
  }
}

TEST(Driver, RefusesBadModulesAndGoesOn) {
  Client client(false);
  Words cut = shader(kCountLanes);
  cut.pop_back();
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "truncated", complaint_about([&] { client.compute(cut, {0}); }));
  const Words unbound = shader("layout(binding = 3) buffer C { uint other; }; void main() { other = 1u; }");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "'other' (set 0, binding 3",
                      complaint_about([&] { client.compute(unbound, {0}); }));
  EXPECT_EQ(client.compute(shader(kCountLanes), {0}), Words{32});
}

TEST(Driver, RefusesWhatItLacks) {
  Client client(false);
  const auto render_pass = [&] {
    client.make(vkCreateRenderPass, vkDestroyRenderPass, {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO});
  };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "not supported", complaint_about(render_pass));
  const VkMemoryAllocateInfo huge{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, VkDeviceSize{1} << 60};
  VkDeviceMemory memory = nullptr;
  EXPECT_EQ(vkAllocateMemory(client.device, &huge, nullptr, &memory), VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

TEST(Driver, SpecializesAndPrints) {
  const uint32_t value = 41;
  const VkSpecializationMapEntry entry{7, 0, sizeof(value)};
  const VkSpecializationInfo specialization{1, &entry, sizeof(value), &value};
  const Words spirv =
      shader(R"(layout(constant_id = 7) const uint k = 0u; void main() { r[0] += k; debugPrintfEXT("k=%u", k); })");
  testing::internal::CaptureStdout();
  EXPECT_EQ(Client().compute(spirv, {1}, {.specialization = &specialization}), Words{42});
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "k=41\n");
}

TEST(Driver, GivesRobustBufferAccess) {
  const Words spirv =
      shader("layout(local_size_x = 64) in; void main() { r[gl_LocalInvocationIndex << 20] = r[1u << 27] + 5u; }");
  EXPECT_EQ(Client(true, true).compute(spirv, {1, 2}), (Words{5, 2}));
}

TEST(Driver, RunsTransfersAndEveryKindOfDispatchInOrder) {
  Client client;
  const host::Buffer data = client.make_buffer(Words(8));
  const host::Buffer counts = client.make_buffer(Words(3));
  const host::Pipeline add =
      client.make_pipeline(shader("layout(push_constant) uniform P { uint amount; }; void main() { r[gl_WorkGroupID.x] "
                                  "+= amount * r.length(); }"),
                           std::array{VkDescriptorBufferInfo{data.handle, 0, 16}}, {.has_dynamic_offsets = true});
  VkCommandBuffer secondary = client.record(
      [&](VkCommandBuffer commands) {
        add.bind(commands, Words{10}, Words{16});
        vkCmdDispatchIndirect(commands, counts.handle, 0);
      },
      VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  client.run(client.record([&](VkCommandBuffer commands) {
    vkCmdFillBuffer(commands, data.handle, 4, VK_WHOLE_SIZE, 1);
    vkCmdUpdateBuffer(commands, counts.handle, 0, 12, Words{3, 1, 1}.data());
    host::barrier(commands);
    vkCmdExecuteCommands(commands, 1, &secondary);
    const VkBufferCopy region{16, 8, 4};
    vkCmdCopyBuffer(commands, data.handle, data.handle, 1, &region);
    host::barrier(commands);
    add.bind(commands, Words{100}, Words{0});
    vkCmdDispatch(commands, 2, 1, 1);
  }));
  EXPECT_EQ(contents(data), (Words{400, 401, 41, 1, 41, 41, 41, 1}));
}

TEST(Driver, WaitsForTheHostToSignal) {
  Client client;
  const host::Buffer data = client.make_buffer(Words{0});
  const VkSemaphoreTypeCreateInfo timeline{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                           VK_SEMAPHORE_TYPE_TIMELINE};
  VkSemaphore semaphore =
      client.make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline});
  VkFence fence = client.make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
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

}  // namespace
}  // namespace lanewise::test
