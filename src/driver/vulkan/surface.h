#pragma once

#include <optional>

#include "driver/vulkan/common.h"
#include "format/state.h"

namespace lanewise::vulkan {

// Its images have the bytes B, G, R and A. These throw a Failure if it has gone.
struct SurfaceKHR {
  virtual ~SurfaceKHR() = default;

  virtual bool is_supported() const = 0;
  // Nothing if any will do.
  virtual std::optional<VkExtent2D> extent() const = 0;
  virtual void show(const ImageState& image) const = 0;
};

}  // namespace lanewise::vulkan
