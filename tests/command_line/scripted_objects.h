// The objects of scripted_vulkan.cpp, which are made when a script first names them.
//
// A buffer holds zeros unless its name starts with `new`, and so does an image with one sample. An image's name also
// gives its kind: `depth`, `samples`, `screen` for that of a swapchain, or else colour.
#pragma once

#include <map>

#include "host/picture.h"
#include "script.h"

namespace lanewise::test {

inline constexpr uint32_t kSide = 8;
inline constexpr VkFormat kColour = VK_FORMAT_B8G8R8A8_UNORM;
inline constexpr VkFormat kDepth = VK_FORMAT_D32_SFLOAT;
inline constexpr VkImageSubresourceLayers kColourLayer = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
inline constexpr VkRect2D kArea = {{}, {kSide, kSide}};

uint32_t count_of(const auto& items) { return static_cast<uint32_t>(items.size()); }

// Makes the program's buffers, images and the objects that it synchronizes with.
class Objects : public host::Session {
 public:
  struct Image {
    VkImageSubresourceRange range() const { return {shape.aspects, 0, 1, 0, 1}; }

    host::PictureShape shape;
    VkImage handle = nullptr;
    VkImageView view = nullptr;
    VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
  };

  using Session::Session;

  const host::Buffer& buffer(const std::string& name) {
    if (!buffers_.contains(name)) {
      buffers_[name] = name.starts_with("new") ? unwritten_buffer() : make_buffer(host::Words(Slice::kBufferBytes / 4));
      set_name(VK_OBJECT_TYPE_BUFFER, buffers_[name].handle, name);
    }
    return buffers_[name];
  }

  VkDescriptorBufferInfo slice(const std::string& text) {
    const Slice part(text);
    return {buffer(part.name).handle, part.offset, part.size};
  }

  // Making an image waits for the queue, so a script with several submissions declares its images first.
  Image& image(const std::string& name) {
    if (images_.contains(name)) return images_[name];
    host::PictureShape shape{.format = kColour,
                             .extent = {kSide, kSide, 1},
                             .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT};
    if (name.starts_with("depth")) {
      shape.format = kDepth;
      shape.usage = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
      shape.aspects = VK_IMAGE_ASPECT_DEPTH_BIT;
    } else if (name.starts_with("samples")) {
      shape.samples = VK_SAMPLE_COUNT_4_BIT;
    } else {
      shape.usage |= VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT;
    }
    const host::Picture picture(*this, shape);
    set_name(VK_OBJECT_TYPE_IMAGE, picture.image, name);
    if (shape.samples == VK_SAMPLE_COUNT_1_BIT && !name.starts_with("new"))
      picture.write(host::Words(size_t{kSide} * kSide));
    return images_[name] = {shape, picture.image, picture.view()};
  }

  // A semaphore whose name starts with `timeline` is one.
  VkSemaphore semaphore(const std::string& name) {
    const VkSemaphoreTypeCreateInfo type{
        VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
        name.starts_with("timeline") ? VK_SEMAPHORE_TYPE_TIMELINE : VK_SEMAPHORE_TYPE_BINARY};
    return named(semaphores_, name, vkCreateSemaphore, vkDestroySemaphore,
                 {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type});
  }
  VkFence fence(const std::string& name) {
    return named(fences_, name, vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
  }
  VkEvent event(const std::string& name) {
    return named(events_, name, vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  }

  // Acquires the next image of the swapchain, and names it `screen`.
  void acquire(VkSemaphore signalled) {
    if (swapchain == nullptr) make_swapchain();
    host::check(vkAcquireNextImageKHR(device, swapchain, UINT64_MAX, signalled, nullptr, &acquired));
    images_["screen"] = {.handle = screens_.at(acquired)};
  }

  template <class Function>
  Function function(const char* name) const {
    return reinterpret_cast<Function>(vkGetInstanceProcAddr(instance, name));
  }

  VkSwapchainKHR swapchain = nullptr;
  uint32_t acquired = 0;

 private:
  template <class Handle, class Info>
  Handle named(std::map<std::string, Handle>& all, const std::string& name,
               VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*), auto destroy,
               const Info& info) {
    if (!all.contains(name)) all[name] = make(create, destroy, info);
    return all[name];
  }

  host::Buffer unwritten_buffer() {
    constexpr VkBufferUsageFlags kEveryUsage = (VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT << 1) - 1;
    VkBuffer handle = make(vkCreateBuffer, vkDestroyBuffer,
                           {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, Slice::kBufferBytes, kEveryUsage});
    VkDeviceMemory memory = make_memory(Slice::kBufferBytes);
    host::check(vkBindBufferMemory(device, handle, memory, 0));
    void* mapped = nullptr;
    host::check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    return {handle, {static_cast<uint32_t*>(mapped), Slice::kBufferBytes / 4}};
  }

  void set_name(VkObjectType type, const void* handle, const std::string& name) const {
    const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr, type,
                                             reinterpret_cast<uint64_t>(handle), name.c_str()};
    host::check(function<PFN_vkSetDebugUtilsObjectNameEXT>("vkSetDebugUtilsObjectNameEXT")(device, &info));
  }

  void make_swapchain() {
    const VkHeadlessSurfaceCreateInfoEXT headless{VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    VkSurfaceKHR surface = nullptr;
    host::check(
        function<PFN_vkCreateHeadlessSurfaceEXT>("vkCreateHeadlessSurfaceEXT")(instance, &headless, nullptr, &surface));
    at_close([this, surface] { vkDestroySurfaceKHR(instance, surface, nullptr); });
    screens_.resize(2);
    swapchain = make(vkCreateSwapchainKHR, vkDestroySwapchainKHR,
                     {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                      .surface = surface,
                      .minImageCount = count_of(screens_),
                      .imageFormat = kColour,
                      .imageExtent = kArea.extent,
                      .imageArrayLayers = 1,
                      .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                      .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                      .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                      .presentMode = VK_PRESENT_MODE_FIFO_KHR});
    uint32_t count = count_of(screens_);
    host::check(vkGetSwapchainImagesKHR(device, swapchain, &count, screens_.data()));
  }

  std::map<std::string, host::Buffer> buffers_;
  std::map<std::string, Image> images_;
  std::map<std::string, VkSemaphore> semaphores_;
  std::map<std::string, VkFence> fences_;
  std::map<std::string, VkEvent> events_;
  std::vector<VkImage> screens_;
};

}  // namespace lanewise::test
