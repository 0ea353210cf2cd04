// Finds where a direction meets a cube map.
#pragma once

#include "image/reader.h"

namespace lanewise::image {

// Returns two coordinates from 0 to 1, followed by the number of the face.
Exprs project_on_cube(Expr x, Expr y, Expr z);

// Maps a texel that is past a face's edge to the neighbouring face, by the direction of the texel's centre. Returns the
// new column, row and face.
Exprs across_edge(Expr i, Expr j, Expr face, Expr size);

// Converts a gradient of the direction to a gradient on the face, whose coordinates run from 0 to 1.
Exprs gradient_on_cube(std::span<const Expr> direction, std::span<const Expr> step);

}  // namespace lanewise::image
