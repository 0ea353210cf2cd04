// Tests the kinds of descriptor that are not images, and the ways to write them.

#include "driver/client.h"
#include "frontend/glsl/source.h"

namespace lanewise::test {
namespace {

constexpr VkShaderStageFlags kCompute = VK_SHADER_STAGE_COMPUTE_BIT;

VkDescriptorSetLayoutCreateInfo layout_of(std::span<const VkDescriptorSetLayoutBinding> bindings,
                                          VkDescriptorSetLayoutCreateFlags flags = 0) {
  return {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, flags, static_cast<uint32_t>(bindings.size()),
          bindings.data()};
}

TEST(Descriptors, OfAnUnsizedArrayTakeAnyIndex) {
  Client client;
  Binding inputs{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER};
  for (const uint32_t value : {10U, 20U, 30U}) inputs.buffers.push_back(client.make_buffer(Words{value}).whole());
  const Words spirv = shader(R"(layout(local_size_x = 5) in;
      layout(binding = 1) uniform U { uint value; } inputs[];
      void main() { r[gl_LocalInvocationIndex] = inputs[nonuniformEXT(r[gl_LocalInvocationIndex])].value; })");
  EXPECT_EQ(client.compute_with({inputs}, spirv, {2, 0, 1, 2, 0}), (Words{30, 10, 20, 30, 10}));
}

TEST(Descriptors, ViewABufferAsTexels) {
  Client client;
  const host::Buffer data = client.make_buffer(Words{0, 0, 0, 0, 0x04030201, 0x08070605, 0});
  const auto view = [&](VkFormat format, VkDeviceSize offset, VkDeviceSize size) {
    return client.make(vkCreateBufferView, vkDestroyBufferView,
                       {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, data.handle, format, offset, size});
  };
  const Words spirv = shader(R"(
      layout(binding = 1) uniform usamplerBuffer source;
      layout(binding = 2, rgba8) uniform imageBuffer destination;
      void main() {
        r[0] = textureSize(source);
        r[1] = texelFetch(source, 3).g;
        imageStore(destination, 1, vec4(1, 0.2, -1, 7));
      })");
  const Binding source{.type = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                       .texels = {view(VK_FORMAT_R8G8_UINT, 16, VK_WHOLE_SIZE)}};
  const Binding destination{.type = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
                            .texels = {view(VK_FORMAT_R8G8B8A8_UNORM, 0, 8)}};
  EXPECT_EQ(client.compute_with({source, destination}, spirv, {0, 0}), (Words{6, 8}));
  EXPECT_EQ(data.words[1], 0xff0033ff);
}

// Compilers declare a samplerBuffer as a sampled image before SPIR-V 1.6, but its descriptor has no sampler.
TEST(Descriptors, OfATexelBufferMayBeDeclaredAsASampledImage) {
  Client client;
  const host::Buffer data = client.make_buffer(Words{11, 22, 33});
  VkBufferView view = client.make(
      vkCreateBufferView, vkDestroyBufferView,
      {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, data.handle, VK_FORMAT_R32_UINT, 0, VK_WHOLE_SIZE});
  Words spirv = compile_source(R"(
      OpCapability Shader
      OpCapability SampledBuffer
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" %result %texels
      OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %result DescriptorSet 0
      OpDecorate %result Binding 0
      OpDecorate %texels DescriptorSet 0
      OpDecorate %texels Binding 1
      OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0
      %void = OpTypeVoid
      %signature = OpTypeFunction %void
      %uint = OpTypeInt 32 0
      %uvec4 = OpTypeVector %uint 4
      %zero = OpConstant %uint 0
      %two = OpConstant %uint 2
      %block = OpTypeStruct %uint
      %to_block = OpTypePointer StorageBuffer %block
      %to_uint = OpTypePointer StorageBuffer %uint
      %image = OpTypeImage %uint Buffer 0 0 0 1 Unknown
      %sampled = OpTypeSampledImage %image
      %to_sampled = OpTypePointer UniformConstant %sampled
      %result = OpVariable %to_block StorageBuffer
      %texels = OpVariable %to_sampled UniformConstant
      %main = OpFunction %void None %signature
      %entry = OpLabel
      %both = OpLoad %sampled %texels
      %buffer = OpImage %image %both
      %texel = OpImageFetch %uvec4 %buffer %two
      %red = OpCompositeExtract %uint %texel 0
      %place = OpAccessChain %to_uint %result %zero
      OpStore %place %red
      OpReturn
      OpFunctionEnd)",
                               {.path = "test.spvasm"});
  spirv[1] = 0x00010500;  // This word is the module's SPIR-V version.
  const Binding texels{.type = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, .texels = {view}};
  EXPECT_EQ(client.compute_with({texels}, spirv, {0}), Words{33});
}

TEST(Descriptors, ComeFromTemplatesInlineBlocksAndCopies) {
  Client client;
  const host::Buffer result = client.make_buffer(Words{0});
  const Words spirv = shader("layout(binding = 4) uniform U { uint a; uint b; }; void main() { r[0] = a - b; }");
  const std::array<VkDescriptorSetLayoutBinding, 2> bindings = {
      {{4, VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, 8, kCompute}, {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, kCompute}}};
  const host::Pipeline written = client.make_pipeline(spirv, layout_of(bindings));
  const host::Pipeline copied = client.make_pipeline(spirv, layout_of(bindings));

  struct Data {
    VkDescriptorBufferInfo buffer;
    std::array<uint32_t, 2> block;
  };
  const std::array<VkDescriptorUpdateTemplateEntry, 2> entries = {
      {{0, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, offsetof(Data, buffer)},
       {4, 0, 8, VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, offsetof(Data, block)}}};
  VkDescriptorUpdateTemplate updates =
      client.make(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
                  {VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, nullptr, 0, 2, entries.data(),
                   VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET, written.set_layout});
  Data data{result.whole(), {50, 8}};
  vkUpdateDescriptorSetWithTemplate(client.device, written.set, updates, &data);
  const std::array<VkCopyDescriptorSet, 2> copies = {
      {{VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, written.set, 0, 0, copied.set, 0, 0, 1},
       {VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, written.set, 4, 0, copied.set, 4, 0, 8}}};
  vkUpdateDescriptorSets(client.device, 0, nullptr, 2, copies.data());
  data.block = {9, 2};
  vkUpdateDescriptorSetWithTemplate(client.device, written.set, updates, &data);

  client.dispatch(copied);
  EXPECT_EQ(contents(result), Words{42});
  client.dispatch(written);
  EXPECT_EQ(contents(result), Words{7});
}

TEST(Descriptors, OfAnInlineBlockAreSupportedUpToItsAdvertisedSize) {
  const Client client;
  VkPhysicalDeviceVulkan13Properties limits{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &limits};
  vkGetPhysicalDeviceProperties2(client.physical, &properties);

  const VkDescriptorSetLayoutBinding block{0, VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, 4, kCompute};
  const VkDescriptorBindingFlags is_variable = VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
  const VkDescriptorSetLayoutBindingFlagsCreateInfo flags{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, 1, &is_variable};
  VkDescriptorSetLayoutCreateInfo layout = layout_of({&block, 1});
  layout.pNext = &flags;
  VkDescriptorSetVariableDescriptorCountLayoutSupport most{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT};
  VkDescriptorSetLayoutSupport support{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_SUPPORT, &most};
  vkGetDescriptorSetLayoutSupport(client.device, &layout, &support);
  EXPECT_TRUE(support.supported);
  EXPECT_EQ(most.maxVariableDescriptorCount, limits.maxInlineUniformBlockSize);
}

TEST(Descriptors, ThatArePushedStayUntilReplaced) {
  Client client({.validates = true, .extensions = {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME}});
  const auto push =
      reinterpret_cast<PFN_vkCmdPushDescriptorSetKHR>(vkGetDeviceProcAddr(client.device, "vkCmdPushDescriptorSetKHR"));
  const std::array<VkDescriptorSetLayoutBinding, 2> bindings = {
      {{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, kCompute}, {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, kCompute}}};
  const host::Pipeline pipeline =
      client.make_pipeline(shader("layout(binding = 1) buffer C { uint amount; }; void main() { r[0] += amount; }"),
                           layout_of(bindings, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR));
  const host::Buffer sum = client.make_buffer(Words{0});
  client.run(client.record([&](VkCommandBuffer commands) {
    const auto push_buffer = [&](uint32_t binding, const VkDescriptorBufferInfo& buffer) {
      const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, nullptr, binding, 0, 1,
                                       VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,      nullptr, &buffer};
      push(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, 1, &write);
    };
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
    push_buffer(0, sum.whole());
    for (const uint32_t amount : {1U, 20U}) {
      push_buffer(1, client.make_buffer(Words{amount}).whole());
      vkCmdDispatch(commands, 1, 1, 1);
      host::barrier(commands);
    }
  }));
  EXPECT_EQ(contents(sum), Words{21});
}

TEST(Descriptors, OfAnInputAttachmentShareASetWithBuffers) {
  Client client;
  const host::Buffer result = client.make_buffer(Words{0});
  const std::array<VkDescriptorSetLayoutBinding, 2> bindings = {
      {{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, kCompute},
       {1, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 1, VK_SHADER_STAGE_FRAGMENT_BIT}}};
  const host::Pipeline pipeline = client.make_pipeline(shader("void main() { r[0] = 7u; }"), layout_of(bindings));
  const Picture picture(client, {.usage = VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT});
  client.write_descriptors(pipeline.set, 0, storage(result));
  client.write_descriptors(pipeline.set, 1,
                           {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, {{nullptr, picture.view(), Picture::kLayout}}});
  client.dispatch(pipeline);
  EXPECT_EQ(contents(result), Words{7});
}

TEST(Descriptors, ThatAreNullReadAsZero) {
  VkPhysicalDeviceRobustness2FeaturesEXT features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
  Client client({.validates = true,
                 .is_robust = true,
                 .extensions = {VK_EXT_ROBUSTNESS_2_EXTENSION_NAME},
                 .extension_features = &features});
  const Words spirv = shader(R"(
      layout(binding = 1) buffer C { uint absent[]; };
      layout(binding = 2, r32ui) uniform uimage2D image;
      void main() {
        absent[0] = 5u;
        imageStore(image, ivec2(0), uvec4(5));
        r[0] = absent.length() + atomicAdd(absent[0], 1u);
        r[1] = imageSize(image).x + imageLoad(image, ivec2(0)).x + imageAtomicAdd(image, ivec2(0), 1u);
      })");
  const Binding buffer{.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .buffers = {host::Buffer().whole()}};
  const Binding image{VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, {{}}};
  EXPECT_EQ(client.compute_with({buffer, image}, spirv, {9, 9}), (Words{0, 0}));
}

}  // namespace
}  // namespace lanewise::test
