// Set-up turns shaded vertices into the Primitive records that the fragment kernel draws.
#pragma once

#include "graphics/raster/clipping.h"

namespace lanewise::raster {

// Clips and culls a batch of one draw's primitives, and computes the edges and planes of those that are left. `corners`
// comes from Assembler::corners().
void set_up(const Draw& draw, ShadedVertices shaded, std::span<const uint16_t> corners, std::vector<Primitive>& out);

}  // namespace lanewise::raster
