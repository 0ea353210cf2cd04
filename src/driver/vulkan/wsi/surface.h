// Defines the interface between a swapchain and a window system.
#pragma once

#include <optional>

#include "abi/image_state.h"
#include "driver/vulkan/common.h"

namespace lanewise::vulkan {

// A surface shows images whose bytes are B, G, R and A. Its functions throw a Failure if the window no longer exists.
struct Surface {
  virtual ~Surface() = default;

  virtual bool is_supported() const = 0;
  // Returns nothing if the surface accepts images of any size.
  virtual std::optional<VkExtent2D> extent() const = 0;
  virtual void show(const ImageState& image) const = 0;
};

VkResult publish_surface(std::unique_ptr<Surface> surface, VkSurfaceKHR* out);
// The handle may be for a window system that only another driver knows. Such a surface is not supported.
const Surface& surface_of(VkSurfaceKHR handle);

}  // namespace lanewise::vulkan
