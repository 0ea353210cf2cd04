#pragma once

#include "abi/image_state.h"
#include "runtime/variants.h"

namespace lanewise {

// Copies between images with scaling and conversion, by a kernel that reads one and stores to the other.
class Blitter {
 public:
  using Corners = std::array<std::array<int32_t, 3>, 2>;

  // Describes a copy from the box `from` of the source to the box `to` of the destination. Only the first level of each
  // image is used.
  struct Request {
    ImageState source;
    ImageState destination;
    Corners from{};
    Corners to{};
    bool is_linear = false;
  };

  explicit Blitter(const Settings& settings);
  void blit(Request request);
  // Copies from a multisampled image to a box of the same size. It averages the samples if the request is linear and
  // they are not integers, and otherwise takes the first sample.
  void resolve(Request request);

 private:
  void run(Variants& kernels, Request& request) const;

  Variants first_sample_;
  Variants average_;
  Variants of_floats_;
  Variants of_integers_;
  uint32_t threads_;
};

}  // namespace lanewise
