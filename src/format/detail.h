// The level of detail that gradients ask for.
#pragma once

#include "format/sampling.h"
#include "ir/image.h"

namespace lanewise::format {

// How the three coordinates change along the screen's x, and along its y.
using Gradients = std::array<Exprs, 2>;

Gradients gradients_across_quad(std::span<const Expr> coordinates);
Expr lod_from(const Image& image, SampleMode::Shape shape, std::span<const Expr> coordinates,
              const Gradients& gradients);

// Averages samples along the longer gradient. The request's level of detail is a bias.
Exprs sample_anisotropically(const Image& image, const StateReader& sampler, SampleRequest request,
                             const Gradients& gradients);

// After the sampler's bias; after its limits too; and within the image's levels.
struct Detail {
  Expr biased;
  Expr limited;
  Expr level;
};
Detail detail_of(const Image& image, const StateReader& sampler, Expr lod);

}  // namespace lanewise::format
