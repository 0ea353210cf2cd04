// Tests the Vulkan driver's settings, errors and dispatches.

#include "driver/client.h"

namespace lanewise::test {
namespace {

// Returns the device's default, smallest and largest subgroup sizes.
Words subgroup_sizes(const Client& client) {
  VkPhysicalDeviceSubgroupSizeControlProperties control{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceSubgroupProperties subgroups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, &control};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
  vkGetPhysicalDeviceProperties2(client.physical, &properties);
  return {subgroups.subgroupSize, control.minSubgroupSize, control.maxSubgroupSize};
}

constexpr const char* kCountLanes = "layout(local_size_x = 128) in; void main() { r[0] = subgroupAdd(1u); }";

TEST(Driver, RunsAtAnyRequiredSubgroupSize) {
  for (const char* target : {"cpu", "interp"}) {
    const Variable variable("LANEWISE_TARGET", target);
    Client client;
    EXPECT_EQ(subgroup_sizes(client), (Words{32, 4, 128}));
    EXPECT_EQ(client.compute(shader(kCountLanes), {0}), Words{32});
    for (uint32_t size = 4; size <= 128; size *= 2)
      EXPECT_EQ(client.compute(shader(kCountLanes), {0}, {size}), Words{size});
  }
}

TEST(Driver, HasOneSubgroupSizeWhenTold) {
  const Variable target("LANEWISE_TARGET", "cpu");  // not every chip has this size
  const Variable variable("LANEWISE_SUBGROUP_SIZE", "64");
  Client client({.validates = false});
  EXPECT_EQ(subgroup_sizes(client), (Words{64, 64, 64}));
  EXPECT_EQ(client.compute(shader(kCountLanes), {0}), Words{64});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "subgroups of 32",
                      complaint_about([&] { client.compute(shader(kCountLanes), {0}, {32}); }));
}

// Tiger Lake runs at most 64 threads in a workgroup.
TEST(Driver, OffersOnlyWorkgroupsThatTheTargetCanRun) {
  const Variable target("LANEWISE_TARGET", "tgl");
  for (const auto& [size, invocations] : {std::pair{"8", 512U}, {"16", 1024U}}) {
    const Variable subgroup_size("LANEWISE_SUBGROUP_SIZE", size);
    Client client;
    VkPhysicalDeviceVulkan13Properties newer{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &newer};
    vkGetPhysicalDeviceProperties2(client.physical, &all);
    EXPECT_EQ(newer.maxComputeWorkgroupSubgroups, 64);
    EXPECT_EQ(all.properties.limits.maxComputeWorkGroupInvocations, invocations);
    EXPECT_EQ(all.properties.limits.maxComputeWorkGroupSize[0], invocations);
    const Words spirv = shader("layout(local_size_x = " + std::to_string(invocations) +
                               ") in; void main() { barrier(); atomicAdd(r[0], 1u); }");
    EXPECT_EQ(client.compute(spirv, {0}), Words{invocations});
  }
}

TEST(Driver, ReportsBadSettings) {
  for (const char* name : {"LANEWISE_SUBGROUP_SIZE", "LANEWISE_TARGET", "LANEWISE_CPU", "LANEWISE_THREADS",
                           "LANEWISE_DEVICE_TYPE", "LANEWISE_SANITIZE"}) {
    const Variable variable(name, "5x");
    // The validation layer leaks when an instance cannot be made.
    EXPECT_PRED_FORMAT2(testing::IsSubstring, std::string(name) + " is '5x'",
                        complaint_about([] { const Client client({.validates = false}); }));
  }
}

TEST(Driver, RefusesBadModulesAndGoesOn) {
  Client client({.validates = false});
  Words cut = shader(kCountLanes);
  cut.pop_back();
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "truncated", complaint_about([&] { client.compute(cut, {0}); }));
  const Words unbound = shader("layout(binding = 3) buffer C { uint other; }; void main() { other = 1u; }");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "'other' (set 0, binding 3",
                      complaint_about([&] { client.compute(unbound, {0}); }));
  EXPECT_EQ(client.compute(shader(kCountLanes), {0}), Words{32});
}

TEST(Driver, RefusesWhatItLacks) {
  Client client({.validates = false});
  const auto conversion = [&] {
    client.make(vkCreateSamplerYcbcrConversion, vkDestroySamplerYcbcrConversion,
                {VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO});
  };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "not supported", complaint_about(conversion));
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
  EXPECT_EQ(Client({.validates = true, .is_robust = true}).compute(spirv, {1, 2}), (Words{5, 2}));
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

TEST(Driver, FollowsDeviceAddresses) {
  Client client;
  const host::Buffer tail = client.make_buffer(Words{0, 0, 30, 0});
  const auto [tail_low, tail_high] = client.address_of(tail);
  const host::Buffer head = client.make_buffer(Words{tail_low, tail_high, 4, 0});
  const auto [head_low, head_high] = client.address_of(head);
  const Words spirv = shader(R"(
      layout(local_size_x = 2) in;
      layout(buffer_reference) buffer Node;
      layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint value; uint visits; };
      void main() {
        uint i = gl_LocalInvocationIndex, sum = 0u;
        for (Node node = Node(pack64(uvec2(r[2 * i], r[2 * i + 1]))); uint64_t(node) != 0ul; node = node.next) {
          sum += node.value;
          atomicAdd(node.visits, 1u);
        }
        r[2 * i] = sum;
        r[2 * i + 1] = 0u;
      })");
  EXPECT_EQ(client.compute(spirv, {head_low, head_high, tail_low, tail_high}), (Words{34, 0, 30, 0}));
  EXPECT_EQ(head.words[3], 1);
  EXPECT_EQ(tail.words[3], 2);
}

TEST(Driver, KeepsPrivateData) {
  Client client;
  VkPrivateDataSlot slot =
      client.make(vkCreatePrivateDataSlot, vkDestroyPrivateDataSlot, {VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO});
  const auto read = [&](VkEvent event) {
    uint64_t value = 1;
    vkGetPrivateData(client.device, VK_OBJECT_TYPE_EVENT, std::bit_cast<uint64_t>(event), slot, &value);
    return value;
  };
  // A new object may get the handle of one that was destroyed.
  for (int round = 0; round < 3; ++round) {
    const VkEventCreateInfo info{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    VkEvent event = nullptr;
    host::check(vkCreateEvent(client.device, &info, nullptr, &event));
    EXPECT_EQ(read(event), 0);
    host::check(vkSetPrivateData(client.device, VK_OBJECT_TYPE_EVENT, std::bit_cast<uint64_t>(event), slot, 77));
    EXPECT_EQ(read(event), 77);
    vkDestroyEvent(client.device, event, nullptr);
  }
}

}  // namespace
}  // namespace lanewise::test
