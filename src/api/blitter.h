#pragma once

#include "api/variants.h"
#include "format/state.h"

namespace lanewise {

// Copies between images with scaling and conversion, by a kernel that samples one and stores to the other.
class Blitter {
 public:
  using Corners = std::array<std::array<int32_t, 3>, 2>;

  // It uses the first level of each.
  struct Request {
    ImageState source;
    ImageState destination;
    Corners from{};
    Corners to{};
    bool is_linear = false;
  };

  explicit Blitter(const Settings& settings);
  void blit(Request request);

 private:
  Variants of_floats_;
  Variants of_integers_;
  uint32_t threads_;
};

}  // namespace lanewise
