// untidy_client MANIFEST SHADER.spv dispatches a shader twice. It is a valid program, but much that its shader need not
// read is stale, or differs from one run to the next.
//
// Binding 0 is a buffer of 256 words, of which the last is noise. Binding 1 has three buffers and binding 2 three r32ui
// images. The second of each is destroyed and its memory freed, and the third is never written. The push constants are
// the address of a table, and then noise. The table holds the address of 256 counting words, whose buffer is named
// "counting". Both dispatches are within the label "frame", and the first is also within "first pass".

#include <unistd.h>

#include <bit>
#include <cstdio>
#include <cstring>
#include <numeric>

#include "host/picture.h"
#include "support/files.h"

namespace lanewise::host {
namespace {

constexpr uint32_t kWords = 256;
constexpr uint32_t kSide = 4096;  // The images are so large that freeing their memory unmaps it.
constexpr VkShaderStageFlags kCompute = VK_SHADER_STAGE_COMPUTE_BIT;

std::array<uint32_t, 2> address_of(const Session& session, const Buffer& buffer) {
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer.handle};
  return std::bit_cast<std::array<uint32_t, 2>>(vkGetBufferDeviceAddress(session.device, &info));
}

template <class Function>
Function function_of(const Session& session, const char* name) {
  return reinterpret_cast<Function>(vkGetInstanceProcAddr(session.instance, name));
}

Buffer make_named_buffer(Session& session, const Words& contents, const char* name) {
  const Buffer buffer = session.make_buffer(contents);
  const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                           VK_OBJECT_TYPE_BUFFER, reinterpret_cast<uint64_t>(buffer.handle), name};
  check(function_of<PFN_vkSetDebugUtilsObjectNameEXT>(session, "vkSetDebugUtilsObjectNameEXT")(session.device, &info));
  return buffer;
}

void with_label(const Session& session, VkCommandBuffer commands, const char* name,
                const std::function<void()>& calls) {
  const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, name};
  function_of<PFN_vkCmdBeginDebugUtilsLabelEXT>(session, "vkCmdBeginDebugUtilsLabelEXT")(commands, &label);
  calls();
  function_of<PFN_vkCmdEndDebugUtilsLabelEXT>(session, "vkCmdEndDebugUtilsLabelEXT")(commands);
}

Pipeline make_partly_bound_pipeline(Session& session, const std::string& spirv) {
  Words words(spirv.size() / sizeof(uint32_t));
  std::memcpy(words.data(), spirv.data(), std::span(words).size_bytes());
  const std::array<VkDescriptorSetLayoutBinding, 3> bindings = {{{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, kCompute},
                                                                 {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 3, kCompute},
                                                                 {2, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 3, kCompute}}};
  const std::vector<VkDescriptorBindingFlags> flags(bindings.size(), VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT);
  const VkDescriptorSetLayoutBindingFlagsCreateInfo more{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, bindings.size(), flags.data()};
  return session.make_pipeline(
      words, {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &more, 0, bindings.size(), bindings.data()});
}

void write_arrays(Session& session, VkDescriptorSet set) {
  Binding buffers{.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .buffers = {session.make_buffer(Words(kWords)).whole()}};
  const Picture picture(session,
                        {.format = VK_FORMAT_R32_UINT, .extent = {kWords, 1, 1}, .usage = VK_IMAGE_USAGE_STORAGE_BIT});
  picture.write(Words(kWords));
  Binding images = picture.stored();

  VkDevice device = session.device;
  const VkMemoryAllocateInfo memory_info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, size_t{4} * kSide * kSide};
  const VkBufferCreateInfo buffer_info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, memory_info.allocationSize,
                                       VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  const VkImageCreateInfo image_info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = VK_FORMAT_R32_UINT,
                                     .extent = {kSide, kSide, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = 1,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = VK_IMAGE_USAGE_STORAGE_BIT};
  VkDeviceMemory memory = nullptr;
  VkBuffer buffer = nullptr;
  VkImage image = nullptr;
  VkImageView view = nullptr;
  check(vkAllocateMemory(device, &memory_info, nullptr, &memory));
  check(vkCreateBuffer(device, &buffer_info, nullptr, &buffer));
  check(vkBindBufferMemory(device, buffer, memory, 0));
  check(vkCreateImage(device, &image_info, nullptr, &image));
  check(vkBindImageMemory(device, image, memory, 0));
  const VkImageViewCreateInfo view_info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = image,
                                        .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                        .format = VK_FORMAT_R32_UINT,
                                        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  check(vkCreateImageView(device, &view_info, nullptr, &view));

  buffers.buffers.push_back({buffer, 0, VK_WHOLE_SIZE});
  images.images.push_back({nullptr, view, Picture::kLayout});
  session.write_descriptors(set, 1, buffers);
  session.write_descriptors(set, 2, images);
  vkDestroyImageView(device, view, nullptr);
  vkDestroyImage(device, image, nullptr);
  vkDestroyBuffer(device, buffer, nullptr);
  vkFreeMemory(device, memory, nullptr);
}

void dispatch(const char* manifest, const char* shader) {
  Session session({.manifest = manifest, .instance_extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}});
  const auto noise = static_cast<uint32_t>(getpid());
  for (uint32_t i = 0; i < noise % 8; ++i) address_of(session, session.make_buffer(Words(kWords)));
  Words counting(kWords);
  std::iota(counting.begin(), counting.end(), 0);
  const Buffer table = session.make_buffer(address_of(session, make_named_buffer(session, counting, "counting")));
  const auto [low, high] = address_of(session, table);
  const Buffer results = session.make_buffer(Words(kWords));
  results.words.back() = noise;

  const Pipeline pipeline = make_partly_bound_pipeline(session, read_file(shader));
  session.write_descriptors(pipeline.set, 0, {.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .buffers = {results.whole()}});
  write_arrays(session, pipeline.set);
  session.run(session.record([&](VkCommandBuffer commands) {
    pipeline.bind(commands, std::array{low, high, noise});
    with_label(session, commands, "frame", [&] {
      with_label(session, commands, "first pass", [&] { vkCmdDispatch(commands, 1, 1, 1); });
      barrier(commands);
      vkCmdDispatch(commands, 1, 1, 1);
    });
  }));
}

}  // namespace
}  // namespace lanewise::host

int main(int count, char** arguments) {
  try {
    if (count == 3) lanewise::host::dispatch(arguments[1], arguments[2]);
    return count == 3 ? 0 : 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
