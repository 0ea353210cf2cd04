#pragma once

#include <optional>

#include "abi/image_state.h"
#include "driver/vulkan/common.h"

namespace lanewise::vulkan {

// Its images have the bytes B, G, R and A. These throw a Failure if it has gone.
struct Surface {
  virtual ~Surface() = default;

  virtual bool is_supported() const = 0;
  // Nothing if any will do.
  virtual std::optional<VkExtent2D> extent() const = 0;
  virtual void show(const ImageState& image) const = 0;
};

VkResult publish_surface(std::unique_ptr<Surface> surface, VkSurfaceKHR* out);
// The handle may be for a window system that only another driver knows. Such a surface is not supported.
const Surface& surface_of(VkSurfaceKHR handle);

}  // namespace lanewise::vulkan
