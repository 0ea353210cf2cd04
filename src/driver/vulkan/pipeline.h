#pragma once

#include "api/variants.h"
#include "driver/vulkan/common.h"
#include "engine/cpu/code_cache.h"

namespace lanewise::vulkan {

struct PipelineCache {
  MemoryCache code;
};

struct Pipeline {
  // Where one of the shader's resources lies in a set.
  struct Place {
    uint32_t set;
    uint32_t first;
    bool is_sampler;
  };

  std::vector<Place> places;
  std::unique_ptr<Variants> variants;
};

}  // namespace lanewise::vulkan
