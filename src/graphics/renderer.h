// Runs the commands of render passes, by turning them into the draws and clears of a raster::Scene.
#pragma once

#include "graphics/commands.h"
#include "runtime/host.h"

namespace lanewise {

// Returns a clear for each of these layers. `colour` has the bits of each component, before they are encoded.
std::vector<raster::Clear> clears_of(const ImageState& image, std::span<const uint32_t> layers, const raster::Box& area,
                                     const std::array<uint32_t, 4>& colour);

// Each queue has a renderer, which remembers the current subpass and the occlusion query between commands.
class Renderer {
 public:
  Renderer(const Settings& settings, Blitter& blitter, const std::atomic<bool>& cancelled);

  // Begins a render pass. The renderer points into the command, which must exist until the last subpass has ended.
  void run(const BeginRenderPassCommand& command) { begin(command.subpasses); }
  void run(const EndSubpassCommand& command);
  void run(const ClearAttachmentCommand& command);
  void run(const DrawCommand& command);
  void run(const IndirectDrawCommand& command);
  void run(const BlitCommand& command);
  void run(const BeginOcclusionCommand& command);

  // Carries out the pending draws and clears, which may otherwise wait until their subpass ends.
  void flush() { scene_.flush(); }
  // Ends the occlusion query, and returns the number of samples that passed.
  uint64_t end_occlusion();
  // Returns the number of views in the current subpass. That is 1 without multiview, or outside a subpass.
  uint32_t view_count() const;

 private:
  void begin(std::span<const Subpass> subpasses);
  const Subpass& current() const;
  void add_for_each_view(raster::Draw draw);

  StandardStreams sink_;
  raster::Scene scene_;
  Blitter& blitter_;
  std::span<const Subpass> subpasses_;  // These are the current subpass and those after it.
  bool counts_samples_ = false;
  std::atomic<uint64_t> passed_samples_ = 0;
};

}  // namespace lanewise
