// Lists the scenes that the benchmark draws, and compares their pictures.
#pragma once

#include "host/drawing.h"
#include "timing.h"

namespace lanewise::bench {

// A scene is one frame at 1280x720, drawn with scenes/NAME.vert and scenes/NAME.frag.
struct Scene {
  using Draws = std::function<void(VkCommandBuffer)>;

  std::string name;
  std::string purpose;  // what it draws, for the table of results
  VkFormat depth;
  // Makes the scene's buffers and textures, sets the pipeline's state, and returns the function that records its draws.
  Draws (*set_up)(host::Session& session, host::Drawing& drawing);

  Measurement measure(const Driver& driver, unsigned runs) const;
};

std::vector<Scene> scenes();

// Says whether two pictures are the same, apart from rounding and a few pixels on the edges of triangles.
bool look_alike(std::span<const uint32_t> a, std::span<const uint32_t> b);

}  // namespace lanewise::bench
