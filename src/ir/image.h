// Defines what the index attribute of each image operation means.
#pragma once

#include <cstdint>

namespace lanewise {

// Says which property of an image an image_size instruction returns. It is that instruction's index attribute.
enum class ImageSize : uint8_t { width, height, slices, levels, samples, channel_order, channel_type };

// Says how an image is sampled. The sampling operations and image_gather hold it, packed, in their index attribute.
struct SampleMode {
  // Gives an image's dimensions: `line` is 1D, `plane` is 2D and `volume` is 3D.
  enum class Shape : uint8_t { line, plane, volume, cube };
  Shape shape = Shape::plane;
  bool compares = false;
  uint32_t component = 0;  // the component that an image_gather reads

  static constexpr uint32_t kCount = 32;
  static SampleMode from(uint32_t index) { return {static_cast<Shape>(index & 3), (index & 4) != 0, index >> 3}; }
  uint32_t index() const { return static_cast<uint32_t>(shape) | (compares ? 4 : 0) | (component << 3); }
};

}  // namespace lanewise
