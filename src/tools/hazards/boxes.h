// Lists the bytes of the boxes of memory and of texels that commands name.
#pragma once

#include "graphics/commands.h"
#include "tools/hazards/ranges.h"

namespace lanewise::hazards {

Ranges rows_of(const ByteBox& box);

// These three refer to the image's first level. The corners may be in any order, and are clamped to the image.
ByteBox box_in(const ImageState& image, const Blitter::Corners& corners);
Ranges area_of(const ImageState& image, const raster::Box& area, std::span<const uint32_t> layers);
Ranges layers_of(const ImageState& image, std::span<const uint32_t> layers);

Blitter::Corners corners_of(const raster::Box& area, uint32_t layer);

}  // namespace lanewise::hazards
