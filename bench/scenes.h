#pragma once

#include "host/drawing.h"
#include "timing.h"

namespace lanewise::bench {

// One frame at 1280x720, drawn with scenes/NAME.vert and scenes/NAME.frag.
struct Scene {
  using Draws = std::function<void(VkCommandBuffer)>;

  std::string name;
  VkFormat depth;
  // Makes its buffers and textures, and sets the pipeline's state.
  Draws (*set_up)(host::Session& session, host::Drawing& drawing);

  Measurement measure(const Driver& driver, unsigned runs) const;
};

std::vector<Scene> scenes();

// But for rounding, and for a few pixels on edges.
bool look_alike(std::span<const uint32_t> a, std::span<const uint32_t> b);

}  // namespace lanewise::bench
