// Where a direction meets a cube map.
#pragma once

#include "format/reader.h"

namespace lanewise::format {

// A point from 0 to 1 on two axes, and then its face.
Exprs project_on_cube(Expr x, Expr y, Expr z);

// A texel past a face's edge is on the neighbouring face, in the direction of its centre. Gives its place and its face.
Exprs across_edge(Expr i, Expr j, Expr face, Expr size);

// How far a step on the screen moves on the face, for a face from 0 to 1.
Exprs gradient_on_cube(std::span<const Expr> direction, std::span<const Expr> step);

}  // namespace lanewise::format
