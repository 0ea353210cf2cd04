#include "host/picture.h"

#include <algorithm>
#include <bit>

namespace lanewise::host {
namespace {

VkImageCreateInfo info_for(const PictureShape& shape) {
  VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                         .imageType = VK_IMAGE_TYPE_2D,
                         .format = shape.format,
                         .extent = shape.extent,
                         .mipLevels = shape.levels,
                         .arrayLayers = shape.layers,
                         .samples = shape.samples,
                         .usage = shape.usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  if (shape.type == VK_IMAGE_VIEW_TYPE_1D || shape.type == VK_IMAGE_VIEW_TYPE_1D_ARRAY)
    info.imageType = VK_IMAGE_TYPE_1D;
  if (shape.type == VK_IMAGE_VIEW_TYPE_3D) info.imageType = VK_IMAGE_TYPE_3D;
  if (shape.type == VK_IMAGE_VIEW_TYPE_CUBE || shape.type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY)
    info.flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
  return info;
}

}  // namespace

Picture::Picture(Session& session, const PictureShape& shape)
    : image(session.make(vkCreateImage, vkDestroyImage, info_for(shape))), session_(session), shape_(shape) {
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(session.device, image, &needs);
  check(vkBindImageMemory(session.device, image, session.make_memory(needs.size), 0));
  const VkImageMemoryBarrier change{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .newLayout = kLayout,
                                    .image = image,
                                    .subresourceRange = everything()};
  session.run(session.record([&](VkCommandBuffer commands) { barrier(commands, change); }));
}

VkBufferImageCopy Picture::region(uint32_t level, VkImageAspectFlags aspect) const {
  const auto shrunk = [level](uint32_t extent) { return std::max(extent >> level, 1U); };
  return {.imageSubresource = {aspect != 0 ? aspect : shape_.aspects, level, 0, shape_.layers},
          .imageExtent = {shrunk(shape_.extent.width), shrunk(shape_.extent.height), shrunk(shape_.extent.depth)}};
}

void Picture::write(const Words& words, uint32_t level, VkImageAspectFlags aspect) const {
  const Buffer buffer = session_.make_buffer(words);
  const VkBufferImageCopy all = region(level, aspect);
  session_.run(session_.record(
      [&](VkCommandBuffer commands) { vkCmdCopyBufferToImage(commands, buffer.handle, image, kLayout, 1, &all); }));
}

Words Picture::read(size_t count, uint32_t level, VkImageAspectFlags aspect) const {
  const Buffer buffer = session_.make_buffer(Words(count));
  const VkBufferImageCopy all = region(level, aspect);
  session_.run(session_.record(
      [&](VkCommandBuffer commands) { vkCmdCopyImageToBuffer(commands, image, kLayout, buffer.handle, 1, &all); }));
  return {buffer.words.begin(), buffer.words.end()};
}

VkImageView Picture::view(const VkComponentMapping& swizzle) const {
  return session_.make(
      vkCreateImageView, vkDestroyImageView,
      {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, nullptr, 0, image, shape_.type, shape_.format, swizzle, everything()});
}

Binding Picture::stored() const { return {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, {{nullptr, view(), kLayout}}}; }

Binding Picture::sampled(VkSamplerCreateInfo sampler, const VkComponentMapping& swizzle) const {
  sampler.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO;
  return {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
          {{session_.make(vkCreateSampler, vkDestroySampler, sampler), view(swizzle), kLayout}}};
}

Words bits_of(const Floats& values) {
  Words words(values.size());
  std::ranges::transform(values, words.begin(), std::bit_cast<uint32_t, float>);
  return words;
}

Floats floats_of(const Words& words) {
  Floats values(words.size());
  std::ranges::transform(words, values.begin(), std::bit_cast<float, uint32_t>);
  return values;
}

}  // namespace lanewise::host
