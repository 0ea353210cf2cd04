// Defines what the index attribute of each image operation means.
#pragma once

#include <cstdint>

namespace lanewise {

// An image_size has one of these as its index, to say which property it returns.
enum class ImageSize : uint8_t { width, height, slices, levels, samples, channel_order, channel_type };

// The sampling operations, image_gather included, have this packed into their index.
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
