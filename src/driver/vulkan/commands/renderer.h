#pragma once

#include "driver/vulkan/resources/images.h"
#include "graphics/blitter.h"
#include "graphics/raster/scene.h"
#include "runtime/host.h"

namespace lanewise::vulkan {

raster::Box box_of(const VkRect2D& rectangle);

// A subpass, or what lies between vkCmdBeginRendering and vkCmdEndRendering.
struct Rendering {
  struct Resolve {
    const ImageState* from;
    const ImageState* to;
    VkResolveModeFlagBits mode;
  };

  // The layers that a command given these acts on: with multiview, the views instead.
  std::vector<uint32_t> layers_or_views(uint32_t first, uint32_t count) const;
  // `aspect` is a single one. There is nothing to do if the image is null.
  void add_clears(const ImageState* image, VkImageAspectFlags aspect, const VkClearValue& value,
                  std::span<const uint32_t> in_layers);

  raster::Box area;
  uint32_t layers = 1;
  uint32_t view_mask = 0;
  std::array<const ImageState*, raster::kMaxAttachments> attachments{};
  std::vector<raster::Clear> clears;
  std::vector<Resolve> resolves;
};

// A queue's drawing. It outlasts a command buffer, since secondary ones carry on the primary's subpass and query.
class Renderer {
 public:
  Renderer(const Settings& settings, Blitter& blitter, const std::atomic<bool>& is_lost);

  // They must last until the last has ended.
  void begin(std::span<const Rendering> subpasses);
  // It begins the next, if there is one.
  void end_subpass();
  const Rendering& current() const;
  // 1 outside a subpass or without multiview.
  uint32_t view_count() const;

  void draw(raster::Draw draw);
  void clear(const VkClearAttachment& attachment, const VkClearRect& rectangle);
  // Draws and clears may wait until this, or the end of their subpass.
  void flush() { scene_.flush(); }

  bool counts_samples() const { return counts_samples_; }
  void begin_counting();
  uint64_t end_counting();

 private:
  StandardStreams sink_;
  raster::Scene scene_;
  Blitter& blitter_;
  std::span<const Rendering> subpasses_;  // the current one and those after it
  bool counts_samples_ = false;
  std::atomic<uint64_t> passed_samples_ = 0;
};

}  // namespace lanewise::vulkan
