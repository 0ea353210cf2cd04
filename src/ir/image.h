// The operands and indices of the image operations.
#pragma once

#include <cstdint>

namespace lanewise {

// The index of an image_size.
enum class ImageSize : uint8_t { width, height, slices, levels, samples, channel_order, channel_type };

// The index of an image_sample or image_gather.
struct SampleMode {
  enum class Shape : uint8_t { line, plane, volume, cube };
  Shape shape = Shape::plane;
  bool compares = false;
  uint32_t component = 0;  // that is gathered

  static constexpr uint32_t kCount = 32;
  static SampleMode from(uint32_t index) { return {static_cast<Shape>(index & 3), (index & 4) != 0, index >> 3}; }
  uint32_t index() const { return static_cast<uint32_t>(shape) | (compares ? 4 : 0) | (component << 3); }
};

}  // namespace lanewise
