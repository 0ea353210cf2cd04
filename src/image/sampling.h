// Emits the IR that samples or gathers from an image, given its state and the sampler's.
#pragma once

#include "image/image.h"

namespace lanewise::image {

// Holds the operands of an image_sample or an image_gather.
struct SampleRequest {
  uint32_t mode;
  Type type;
  std::span<const Expr> coordinates;  // always three
  Expr layer;
  Expr lod;
  Expr reference;
  std::span<const Expr> offsets;   // always three
  bool wraps_coordinates = false;  // as OpenCL does; Vulkan wraps only the texel's index, which rounds differently
};

Exprs sample(const Image& image, const StateReader& sampler, const SampleRequest& request);
Exprs gather(const Image& image, const StateReader& sampler, const SampleRequest& request);

}  // namespace lanewise::image
