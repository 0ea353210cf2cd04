// Tests the sanitizer on cases that only a Vulkan program can set up.

#include "driver/easel.h"

namespace lanewise::test {
namespace {

TEST(Sanitizer, SeesThatTwoBindingsAreOneBuffer) {
  const Words spirv = shader(R"(
      layout(local_size_x = 2) in;
      layout(binding = 1) readonly buffer Source { uint source[]; };
      void main() { r[gl_LocalInvocationIndex] = source[1 - gl_LocalInvocationIndex]; })");
  const auto copy = [&](bool is_in_place) {
    return findings_of([&] {
      Client client;
      const host::Buffer first = client.make_buffer(Words{1, 2});
      const host::Buffer second = client.make_buffer(Words{3, 4});
      client.dispatch(client.pipeline_on({storage(first), storage(is_in_place ? first : second)}, spirv));
    });
  };
  EXPECT_EQ(copy(false), "");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "data race", copy(true));
}

TEST(Sanitizer, SkipsAnAddressPastItsBuffer) {
  const Words spirv = shader(R"(
      layout(local_size_x = 3) in;
      layout(buffer_reference) buffer Words { uint at[]; };
      void main() { r[2 + gl_LocalInvocationIndex] = Words(pack64(uvec2(r[0], r[1]))).at[gl_LocalInvocationIndex]; })");
  const std::string findings = findings_of([&] {
    Client client;
    const host::Buffer buffer = client.make_buffer(Words{7, 8});
    const auto [low, high] = client.address_of(buffer);
    EXPECT_EQ(client.compute(spirv, {low, high, 1, 1, 1}), (Words{low, high, 7, 8, 0}));
  });
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "is in no buffer; in invocation 2", findings);
}

// A process reports a finding only once for each text, so the text ends with a comment that tells the options apart.
std::string level_of_finding(const std::string& statement, host::SessionOptions options) {
  const Words spirv = shader(R"(
      layout(binding = 1) buffer Pair { uint at[]; } pair[2];
      layout(binding = 2, r32ui) uniform uimage2D images[2];
      layout(binding = 3) uniform usampler2D levels;
      layout(binding = 4, r32ui) uniform uimageBuffer texels;
      shared uint tile[2];
      void main() { uint two = r[0]; )" +
                             statement + "; } // " + std::to_string(options.extensions.size()));
  const std::string findings = findings_of([&] {
    Client client(std::move(options));
    const host::Buffer buffer = client.make_buffer(Words{0});
    const Picture picture(
        client, {.format = VK_FORMAT_R32_UINT, .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT});
    Binding images = picture.stored();
    images.images.push_back(images.images[0]);
    VkBufferView view = client.make(
        vkCreateBufferView, vkDestroyBufferView,
        {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, buffer.handle, VK_FORMAT_R32_UINT, 0, VK_WHOLE_SIZE});
    client.compute_with({{.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .buffers = {buffer.whole(), buffer.whole()}},
                         images,
                         picture.sampled(),
                         {.type = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, .texels = {view}}},
                        spirv, {2});
  });
  const bool has_error = findings.find("error: out of bounds") != std::string::npos;
  const bool has_warning = findings.find("warning: out of bounds") != std::string::npos;
  return has_error == has_warning ? findings : (has_error ? "error" : "warning");
}

TEST(Sanitizer, OnlyWarnsOfWhatRobustnessDefines) {
  struct Case {
    const char* statement;
    const char* with_images;
    const char* with_second_version;
  };
  for (const auto& [statement, with_images, with_second_version] : std::to_array<Case>({
           {"r[0] = r[two]", "error", "warning"},
           {"atomicAdd(r[two], 1)", "error", "warning"},
           {"r[0] = atomicAdd(r[two], 1)", "error", "error"},
           {"pair[two].at[0] = 1", "error", "error"},
           {"tile[two] = 1", "error", "error"},
           {"imageStore(images[0], ivec2(two), uvec4(1))", "warning", "warning"},
           {"r[0] = imageAtomicAdd(images[0], ivec2(two), 1)", "error", "error"},
           {"imageStore(images[two], ivec2(0), uvec4(1))", "error", "error"},
           {"r[0] = texelFetch(levels, ivec2(0), int(two)).x", "error", "warning"},
           {"imageStore(texels, int(two), uvec4(1))", "error", "warning"},
       })) {
    VkPhysicalDeviceImageRobustnessFeatures images{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_ROBUSTNESS_FEATURES};
    VkPhysicalDeviceRobustness2FeaturesEXT second{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
    EXPECT_EQ(level_of_finding(statement, {.is_robust = true, .extension_features = &images}), with_images)
        << statement;
    EXPECT_EQ(level_of_finding(statement, {.is_robust = true,
                                           .extensions = {VK_EXT_ROBUSTNESS_2_EXTENSION_NAME},
                                           .extension_features = &second}),
              with_second_version)
        << statement;
  }
}

TEST(Sanitizer, IgnoresWhatOnlyHelpersDo) {
  const std::string findings = findings_of([&] {
    Client client;
    Easel easel(client, {3, 3});
    easel.state.bindings = {storage(client.make_buffer(Words(9)))};
    easel.state.fragment_shader = fragment_shader(R"(
        layout(binding = 0) readonly buffer B { float numbers[]; };
        void main() { result = vec4(dFdx(numbers[3 * int(gl_FragCoord.y) + int(gl_FragCoord.x)])); })");
    easel.render(easel.everywhere());
  });
  EXPECT_EQ(findings, "");
}

TEST(Instances, ClaimConformanceOnlyToWgpuAndIfAsked) {
  const Client client;  // it tells the loader where the driver is
  const auto version_for = [](const char* engine, const char* is_allowed) {
    const Variable allowed("WGPU_ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER", is_allowed);
    const VkApplicationInfo about{
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = engine, .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &about};
    VkInstance instance = nullptr;
    VkPhysicalDevice physical = nullptr;
    uint32_t count = 1;
    host::check(vkCreateInstance(&info, nullptr, &instance));
    host::check(vkEnumeratePhysicalDevices(instance, &count, &physical));
    VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
    vkGetPhysicalDeviceProperties2(physical, &properties);
    vkDestroyInstance(instance, nullptr);
    return driver.conformanceVersion.major;
  };
  EXPECT_EQ(version_for("wgpu-hal", "1"), 1);
  EXPECT_EQ(version_for("wgpu-hal", "0"), 0);
  EXPECT_EQ(version_for("another", "1"), 0);
}

}  // namespace
}  // namespace lanewise::test
