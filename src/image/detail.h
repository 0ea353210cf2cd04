// Computes the level of detail from the gradients of the coordinates.
#pragma once

#include "image/sampling.h"
#include "ir/image.h"

namespace lanewise::image {

// Holds how the three coordinates change along the screen's x, and along its y.
using Gradients = std::array<Exprs, 2>;

Gradients gradients_across_quad(std::span<const Expr> coordinates);
Expr lod_from(const Image& image, SampleMode::Shape shape, std::span<const Expr> coordinates,
              const Gradients& gradients);

// Filters anisotropically, by averaging several samples along the longer gradient. `request.lod` is added as a bias to
// the level of detail that the gradients give.
Exprs sample_anisotropically(const Image& image, const StateReader& sampler, SampleRequest request,
                             const Gradients& gradients);

// Holds the level of detail at three steps: with the sampler's bias added, then clamped to the sampler's limits, then
// clamped to the image's levels.
struct Detail {
  Expr biased;
  Expr limited;
  Expr level;
};
Detail detail_of(const Image& image, const StateReader& sampler, Expr lod);

}  // namespace lanewise::image
