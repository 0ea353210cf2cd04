#pragma once

#include "format/image.h"

namespace lanewise::format {

// What an image_sample or image_gather is given.
struct SampleRequest {
  uint32_t mode;
  Type type;
  std::span<const Expr> coordinates;  // three
  Expr layer;
  Expr lod;
  Expr reference;
  std::span<const Expr> offsets;   // three
  bool wraps_coordinates = false;  // as OpenCL does; Vulkan wraps only the texel's index, which rounds differently
};

Exprs sample(const Image& image, const StateReader& sampler, const SampleRequest& request);
Exprs gather(const Image& image, const StateReader& sampler, const SampleRequest& request);

}  // namespace lanewise::format
