#include "tools/hazards/boxes.h"

namespace lanewise::hazards {

Ranges rows_of(const ByteBox& box) {
  Ranges rows;
  for (size_t z = 0; z < box.extent[2]; ++z) {
    for (size_t y = 0; y < box.extent[1]; ++y) extend(rows, range_of(box.row(y, z)));
  }
  return rows;
}

ByteBox box_in(const ImageState& image, const Blitter::Corners& corners) {
  const ImageState::Level& level = image.levels[0];
  const std::array limits = {level.width, level.height, level.slices};
  const std::array<size_t, 3> pitches = {size_t{image.format.bytes} * image.samples, level.row_pitch,
                                         level.slice_pitch};
  ByteBox box{image.memory + level.offset, {}, level.row_pitch, level.slice_pitch};
  for (size_t axis = 0; axis < limits.size(); ++axis) {
    const auto clamped = [&](int32_t at) { return static_cast<size_t>(std::clamp<int64_t>(at, 0, limits[axis])); };
    const auto [low, high] = std::minmax({clamped(corners[0][axis]), clamped(corners[1][axis])});
    box.start += low * pitches[axis];
    box.extent[axis] = high - low;
  }
  box.extent[0] *= pitches[0];
  return box;
}

Blitter::Corners corners_of(const raster::Box& area, uint32_t layer) {
  const auto slice = static_cast<int32_t>(layer);
  return {{{area.left, area.top, slice}, {area.right, area.bottom, slice + 1}}};
}

Ranges area_of(const ImageState& image, const raster::Box& area, std::span<const uint32_t> layers) {
  Ranges rows;
  if (area.is_empty()) return rows;
  for (const uint32_t layer : layers) {
    for (const Range& row : rows_of(box_in(image, corners_of(area, layer)))) extend(rows, row);
  }
  return rows;
}

Ranges layers_of(const ImageState& image, std::span<const uint32_t> layers) {
  return area_of(image, {0, 0, INT32_MAX, INT32_MAX}, layers);
}

}  // namespace lanewise::hazards
