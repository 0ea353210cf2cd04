// Describes how lower_ports runs a graphics stage by itself, for the code that dispatches or checks such a kernel.
//
// The invocations form a grid. A rasterised stage has one for each pixel of a rectangle. Any other stage has one for
// each vertex along x and each instance along y.
#pragma once

#include <array>

#include "ir/stage.h"

namespace lanewise {

// A rasterised stage's inputs are given at the rectangle's corners: top left, top right, bottom left and bottom right.
inline constexpr uint32_t kRectangleCorners = 4;

// Each workgroup covers a square of the grid. Returns the length of its side.
constexpr uint32_t workgroup_side(Stage stage) { return kStageInfo[stage].is_rasterized ? 8 : 1; }

// Returns an invocation's x and y in the grid.
std::array<uint32_t, 2> place_in_grid(Stage stage, const std::array<uint32_t, 3>& workgroup, uint32_t local_index);

}  // namespace lanewise
