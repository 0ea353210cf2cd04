// Tests pipeline caches, batches of pipelines, and what a pipeline reports about itself.

#include <malloc.h>

#include "driver/client.h"
#include "support/files.h"

namespace lanewise::test {
namespace {

Words storing(uint32_t value) { return shader("void main() { r[0] = " + std::to_string(value) + "u; }"); }

std::string data_of(const Client& client, VkPipelineCache cache) {
  size_t size = 0;
  host::check(vkGetPipelineCacheData(client.device, cache, &size, nullptr));
  std::string data(size, '\0');
  EXPECT_EQ(vkGetPipelineCacheData(client.device, cache, &size, data.data()), VK_SUCCESS);
  return data;
}

bool holds(Client& client, VkPipelineCache cache, uint32_t value) {
  const host::PipelineOptions options{.cache = cache,
                                      .flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT};
  return client.pipeline_on(client.make_buffer(Words{0}), storing(value), options).handle != nullptr;
}

// Most of the pipelines come from the cache, to keep the test quick.
TEST(Pipelines, LeaveNoMemoryBehind) {
  const Variable target("LANEWISE_TARGET", "cpu");
  Client client({.validates = false});
  VkPipelineCache cache = client.make_cache();
  const host::Pipeline first = client.pipeline_on(client.make_buffer(Words{0}), storing(1), {.cache = cache});
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                                                   VK_SHADER_STAGE_COMPUTE_BIT, client.make_module(storing(1)), "main"},
                                         .layout = first.layout};
  // Returns the bytes in use on the heap and the number of memory mappings. Each kernel's code has a mapping of its
  // own.
  const auto usage_after = [&](int pipelines) {
    for (int i = 0; i < pipelines; ++i) {
      VkPipeline pipeline = nullptr;
      host::check(vkCreateComputePipelines(client.device, i % 50 == 0 ? nullptr : cache, 1, &info, nullptr, &pipeline));
      vkDestroyPipeline(client.device, pipeline, nullptr);
    }
    const std::ptrdiff_t mappings = std::ranges::count(read_file("/proc/self/maps"), '\n');
    return std::pair(mallinfo2().uordblks, mappings);
  };
  const auto [bytes, mappings] = usage_after(500);
  const auto [later_bytes, later_mappings] = usage_after(10'000);
  // malloc never gives less than 32 bytes, so a leak of one allocation for each pipeline would exceed this.
  EXPECT_LT(later_bytes, bytes + (size_t{16} * 10'000));
  EXPECT_LT(later_mappings, mappings + 100);
}

std::string cache_data_for(uint32_t value) {
  Client client;
  VkPipelineCache cache = client.make_cache();
  client.compute(storing(value), {0}, {.cache = cache});
  return data_of(client, cache);
}

TEST(PipelineCache, CarriesCodeToAnotherDeviceAndMerges) {
  const Variable target("LANEWISE_TARGET", "cpu");  // only the CPU's code is cached
  const std::string one = cache_data_for(1);
  const std::string two = cache_data_for(2);
  Client client;
  VkPipelineCache cache = client.make_cache(one);
  EXPECT_TRUE(holds(client, cache, 1));
  EXPECT_FALSE(holds(client, cache, 2));
  VkPipelineCache other = client.make_cache(two);
  host::check(vkMergePipelineCaches(client.device, cache, 1, &other));
  for (const uint32_t value : {1U, 2U}) {
    EXPECT_TRUE(holds(client, cache, value));
    EXPECT_EQ(client.compute(storing(value), {0}, {.cache = cache}), Words{value});
  }
}

TEST(PipelineCache, IgnoresDamagedData) {
  const Variable target("LANEWISE_TARGET", "cpu");  // only the CPU's code is cached
  const std::string intact = cache_data_for(1);
  Client client;
  for (const size_t at : {size_t{20}, size_t{40}, intact.size() - 1}) {
    std::string garbled = intact;
    garbled[at] ^= 1;
    for (const std::string& data : {garbled, intact.substr(0, at)}) {
      VkPipelineCache cache = client.make_cache(data);
      EXPECT_FALSE(holds(client, cache, 1));
      EXPECT_EQ(client.compute(storing(1), {0}, {.cache = cache}), Words{1});
    }
  }
}

TEST(Pipelines, OfABatchFailAlone) {
  Client client({.validates = false});
  const host::Buffer data = client.make_buffer(Words{0});
  host::Pipeline pipeline = client.pipeline_on(data, storing(0));
  constexpr uint32_t kCount = 6;
  constexpr uint32_t kBad = 2;
  std::array<VkComputePipelineCreateInfo, kCount> infos{};
  for (uint32_t i = 0; i < kCount; ++i) {
    VkShaderModule module = client.make_module(storing(i));
    infos[i] = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                nullptr,
                0,
                {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT, module,
                 i == kBad ? "absent" : "main"},
                pipeline.layout};
  }
  std::array<VkPipeline, kCount> handles{};
  const auto create = [&] {
    host::check(vkCreateComputePipelines(client.device, nullptr, kCount, infos.data(), nullptr, handles.data()));
  };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "absent", complaint_about(create));
  for (uint32_t i = 0; i < kCount; ++i) {
    ASSERT_EQ(handles[i] == nullptr, i == kBad);
    if (i == kBad) continue;
    pipeline.handle = handles[i];
    client.dispatch(pipeline);
    EXPECT_EQ(contents(data), Words{i});
    vkDestroyPipeline(client.device, handles[i], nullptr);
  }
}

TEST(Pipelines, DescribeTheirExecutable) {
  const Variable target("LANEWISE_TARGET", "cpu");  // not every chip has subgroups of 8
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR features{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
  Client client({.validates = true,
                 .extensions = {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME},
                 .extension_features = &features});
  const host::Pipeline pipeline =
      client.pipeline_on(client.make_buffer(Words{0}), storing(1),
                         {.subgroup_size = 8, .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR});
  const auto describe = reinterpret_cast<PFN_vkGetPipelineExecutablePropertiesKHR>(
      vkGetDeviceProcAddr(client.device, "vkGetPipelineExecutablePropertiesKHR"));
  const auto measure = reinterpret_cast<PFN_vkGetPipelineExecutableStatisticsKHR>(
      vkGetDeviceProcAddr(client.device, "vkGetPipelineExecutableStatisticsKHR"));
  const VkPipelineInfoKHR whole{VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, nullptr, pipeline.handle};
  VkPipelineExecutablePropertiesKHR properties{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
  uint32_t count = 1;
  EXPECT_EQ(describe(client.device, &whole, &count, &properties), VK_SUCCESS);
  EXPECT_EQ(properties.subgroupSize, 8);
  const VkPipelineExecutableInfoKHR first{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr, pipeline.handle, 0};
  VkPipelineExecutableStatisticKHR statistic{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
  EXPECT_EQ(measure(client.device, &first, &count, &statistic), VK_INCOMPLETE);
  EXPECT_GT(statistic.value.u64, 0);
}

}  // namespace
}  // namespace lanewise::test
