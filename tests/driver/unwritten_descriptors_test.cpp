// Tests that the sanitizer reports the use of a descriptor that was never written, and no other.

#include "driver/client.h"

namespace lanewise::test {
namespace {

// Runs a statement in which `n` is the given number. Each of its arrays has two descriptors, and only the first is
// written. Null descriptors are allowed, since that must not excuse an unwritten one.
std::string findings_in(const std::string& statement, uint32_t number) {
  const Words spirv = shader(R"(
      layout(binding = 1) buffer Pair { uint at[]; } pair[2];
      layout(binding = 2) uniform utexture2D pictures[2];
      layout(binding = 3) uniform sampler samplers[2];
      void main() { uint n = r[0]; )" +
                             statement + "; }");
  return findings_of([&] {
    VkPhysicalDeviceRobustness2FeaturesEXT robustness{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
    Client client(
        {.is_robust = true, .extensions = {VK_EXT_ROBUSTNESS_2_EXTENSION_NAME}, .extension_features = &robustness});
    const Picture picture(client, {.format = VK_FORMAT_R32_UINT, .usage = VK_IMAGE_USAGE_SAMPLED_BIT});
    picture.write(Words{1});
    const std::array<Binding, 4> bindings = {storage(client.make_buffer(Words{number})),
                                             storage(client.make_buffer(Words{1})),
                                             Binding{VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, picture.sampled().images},
                                             Binding{VK_DESCRIPTOR_TYPE_SAMPLER, picture.sampled().images}};
    std::array<VkDescriptorSetLayoutBinding, 4> slots{};
    for (uint32_t i = 0; i < slots.size(); ++i)
      slots[i] = {i, bindings[i].type, i == 0 ? 1U : 2U, VK_SHADER_STAGE_COMPUTE_BIT};
    const host::Pipeline pipeline = client.make_pipeline(
        spirv, {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, slots.size(), slots.data()});
    for (uint32_t i = 0; i < slots.size(); ++i) client.write_descriptors(pipeline.set, i, bindings[i]);
    client.dispatch(pipeline);
  });
}

TEST(UnwrittenDescriptors, AreReportedOnlyIfUsed) {
  for (const auto& [statement, name] : std::to_array<std::pair<const char*, const char*>>({
           {"r[0] = pair[n].at[0]", "pair"},
           {"r[0] = texelFetch(usampler2D(pictures[n], samplers[0]), ivec2(0), 0).x", "pictures"},
           {"r[0] = textureLod(usampler2D(pictures[0], samplers[n]), vec2(0), 0).x", "samplers"},
       })) {
    EXPECT_EQ(findings_in(statement, 0), "");
    const std::string findings = findings_in(statement, 1);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "error: unwritten descriptor: descriptor 1 of", findings);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, name, findings);
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "out of bounds", findings);
  }
}

}  // namespace
}  // namespace lanewise::test
