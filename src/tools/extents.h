// Finds the bytes that a descriptor leads to.
#pragma once

#include <span>

#include "abi/arguments.h"
#include "abi/image_state.h"
#include "ir/module.h"

namespace lanewise {

// The descriptor must be an image's, and must not be null.
inline const ImageState& image_in(const Descriptor& descriptor) {
  return *reinterpret_cast<const ImageState*>(descriptor.address);
}

// Returns the size in bytes of one row of a mip level, without any padding after it.
inline size_t row_bytes(const ImageState& image, const ImageState::Level& level) {
  return size_t{level.width} * image.samples * image.format.bytes;
}

// Returns the offset just past a level's last texel, or 0 if it has none.
inline size_t end_of_level(const ImageState& image, const ImageState::Level& level) {
  if (level.width == 0 || level.height == 0 || level.slices == 0) return 0;
  return level.offset + (size_t{level.slices - 1} * level.slice_pitch) + (size_t{level.height - 1} * level.row_pitch) +
         row_bytes(image, level);
}

// Returns the memory of a buffer, or that from the start of an image to its last texel. A sampler has none.
inline std::span<std::byte> extent_of(Resource::Kind kind, const Descriptor& descriptor) {
  if (kind == Resource::Kind::buffer) return {descriptor.address, descriptor.size};
  if (kind == Resource::Kind::sampler || descriptor.address == nullptr) return {};
  const ImageState& image = image_in(descriptor);
  size_t end = 0;
  for (const ImageState::Level& level : std::span(image.levels).first(image.level_count))
    end = std::max(end, end_of_level(image, level));
  return {image.memory, end};
}

}  // namespace lanewise
