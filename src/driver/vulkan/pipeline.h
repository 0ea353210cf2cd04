#pragma once

#include "driver/vulkan/common.h"
#include "engine/kernel.h"

namespace lanewise::vulkan {

struct Pipeline {
  // Where one of the kernel's resources lies among a set's descriptors.
  struct Place {
    uint32_t set;
    uint32_t first;
  };

  std::unique_ptr<Kernel> kernel;
  std::vector<Place> places;
};

}  // namespace lanewise::vulkan
