// Tests bindings whose size varies, and bindings that change while they are in use.

#include <sys/resource.h>

#include <thread>

#include "driver/client.h"

namespace lanewise::test {
namespace {

constexpr VkDescriptorType kTexels = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
constexpr VkDescriptorBindingFlags kVariable =
    VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT | VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;
constexpr VkDescriptorBindingFlags kVolatile = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                                               VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT |
                                               VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;

// Sets up a pipeline whose set has the result at binding 0, and an array of texel buffers at binding 1.
class Bindless {
 public:
  Bindless(const std::string& main, uint32_t bound, VkDescriptorBindingFlags flags) {
    const std::array<VkDescriptorSetLayoutBinding, 2> bindings = {
        {{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
         {1, kTexels, bound, VK_SHADER_STAGE_COMPUTE_BIT}}};
    const std::array<VkDescriptorBindingFlags, 2> all_flags = {0, flags};
    const VkDescriptorSetLayoutBindingFlagsCreateInfo flagged{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, 2, all_flags.data()};
    pipeline.set_layout = client.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                      {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &flagged,
                                       VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT, 2, bindings.data()});
    pipeline.layout = client.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                  {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &pipeline.set_layout});
    pipeline = client.make_pipeline(shader("layout(binding = 1) uniform usamplerBuffer all[];" + main), pipeline);
  }

  // Gives the pipeline a new set, with that many texel buffers.
  void allocate(uint32_t count) {
    const std::array<VkDescriptorPoolSize, 2> sizes = {{{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}, {kTexels, count}}};
    VkDescriptorPool pool = client.make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                        {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr,
                                         VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT, 1, 2, sizes.data()});
    const VkDescriptorSetVariableDescriptorCountAllocateInfo counts{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, nullptr, 1, &count};
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, &counts, pool, 1,
                                           &pipeline.set_layout};
    host::check(vkAllocateDescriptorSets(client.device, &info, &pipeline.set));
    client.write_descriptors(pipeline.set, 0, storage(result));
  }

  // The caller must destroy the view that this returns.
  VkBufferView write(uint32_t element, VkFormat format) const {
    const VkBufferViewCreateInfo info{
        VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, texels_.handle, format, 0, VK_WHOLE_SIZE};
    VkBufferView view = nullptr;
    host::check(vkCreateBufferView(client.device, &info, nullptr, &view));
    const VkWriteDescriptorSet update{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, pipeline.set, 1, element, 1, kTexels, nullptr, nullptr, &view};
    vkUpdateDescriptorSets(client.device, 1, &update, 0, nullptr);
    return view;
  }

  void destroy(VkBufferView view) const { vkDestroyBufferView(client.device, view, nullptr); }

  // Debian's validation layer keeps a record of every descriptor up to the bound, and objects to concurrent updates.
  Client client{host::SessionOptions()};
  host::Pipeline pipeline;
  host::Buffer result = client.make_buffer(Words{0, 0});

 private:
  host::Buffer texels_ = client.make_buffer(Words{0x00030201});
};

size_t peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;  // NOLINT(cppcoreguidelines-pro-type-union-access): the C library's type
}

TEST(VariableBindings, TakeMemoryOnlyForTheirOwnCount) {
  Bindless bindless("void main() {}", (1 << 20) - 1, kVariable);
  const size_t before = peak_mebibytes();
  for (int i = 0; i < 50; ++i) bindless.allocate(3);
  EXPECT_LT(peak_mebibytes() - before, 16);
}

void expect_short_sets_to_work() {
  for (const uint32_t bound : {8, 64, 65, 50'000}) {
    Bindless bindless("void main() { r[0] = texelFetch(all[r[0] + 1], 0).x; if (r[1] != 0) r[1] = textureSize(all[" +
                          std::to_string(bound - 1) + "]); }",
                      bound, kVariable);
    bindless.allocate(2);
    VkBufferView view = bindless.write(1, VK_FORMAT_R16_UINT);
    bindless.client.dispatch(bindless.pipeline);
    EXPECT_EQ(contents(bindless.result), (Words{0x201, 0})) << bound;
    bindless.destroy(view);
  }
}

TEST(VariableBindings, MayLackDescriptorsThatNoInvocationUses) {
  expect_short_sets_to_work();
  EXPECT_EQ(findings_of(expect_short_sets_to_work), "");
}

// A fault here is a race, which the builds with AddressSanitizer and ThreadSanitizer show most surely.
TEST(VolatileBindings, MayChangeFromSeveralThreadsWhereNoInvocationLooks) {
  constexpr uint32_t kDispatches = 300;
  for (const uint32_t count : {3, 100}) {
    Bindless bindless("void main() { r[0] += texelFetch(all[r[1]], 0).x; }", count, kVolatile);
    bindless.allocate(count);
    VkBufferView used = bindless.write(0, VK_FORMAT_R8_UINT);
    const auto keep_replacing = [&](const std::stop_token& token, uint32_t element) {
      while (!token.stop_requested()) {
        for (const VkFormat format : {VK_FORMAT_R8_UINT, VK_FORMAT_R32_UINT})
          bindless.destroy(bindless.write(element, format));
      }
    };
    const std::jthread first(keep_replacing, 1);
    const std::jthread second(keep_replacing, 2);
    bindless.client.run(bindless.client.record([&](VkCommandBuffer commands) {
      bindless.pipeline.bind(commands);
      for (uint32_t i = 0; i < kDispatches; ++i) {
        vkCmdDispatch(commands, 1, 1, 1);
        host::barrier(commands);
      }
    }));
    EXPECT_EQ(contents(bindless.result), (Words{kDispatches, 0}));
    bindless.destroy(used);
  }
}

}  // namespace
}  // namespace lanewise::test
