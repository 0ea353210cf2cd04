#include "driver/vulkan/commands/renderer.h"

#include <bit>

#include "support/error.h"

namespace lanewise::vulkan {
namespace {

ImageState layer_of(ImageState image, uint32_t layer) {
  image.levels[0].offset += layer * image.levels[0].slice_pitch;
  image.levels[0].slices = 1;
  return image;
}

}  // namespace

raster::Box box_of(const VkRect2D& rectangle) {
  const auto end = [](int64_t start, uint32_t length) {
    return static_cast<int32_t>(std::min<int64_t>(start + length, raster::kMaxExtent));
  };
  const auto [left, top] = rectangle.offset;
  return {left, top, end(left, rectangle.extent.width), end(top, rectangle.extent.height)};
}

std::vector<uint32_t> Rendering::layers_or_views(uint32_t first, uint32_t count) const {
  std::vector<uint32_t> all;
  for (uint32_t i = 0; view_mask == 0 && i < count; ++i) all.push_back(first + i);
  for (uint32_t rest = view_mask; rest != 0; rest &= rest - 1) all.push_back(std::countr_zero(rest));
  return all;
}

void Rendering::add_clears(const ImageState* image, VkImageAspectFlags aspect, const VkClearValue& value,
                           std::span<const uint32_t> in_layers) {
  if (image == nullptr) return;
  const std::array<uint32_t, 4> texel = clear_texel(image->format, aspect, value);
  for (const uint32_t layer : in_layers) clears.push_back({layer_of(*image, layer), area, texel});
}

// The sanitizer's kernels run one at a time.
Renderer::Renderer(const Settings& settings, Blitter& blitter, const std::atomic<bool>& is_lost)
    : scene_({settings.sanitizer ? 1 : settings.threads, &sink_, &is_lost}), blitter_(blitter) {}

void Renderer::begin(std::span<const Rendering> subpasses) {
  subpasses_ = subpasses;
  if (subpasses.empty()) return;
  for (const raster::Clear& clear : current().clears) scene_.add(clear);
}

void Renderer::end_subpass() {
  flush();
  const Rendering& rendering = current();
  const auto [left, top, right, bottom] = rendering.area;
  const Blitter::Corners box = {{{left, top, 0}, {right, bottom, 1}}};
  for (const auto& [from, to, mode] : rendering.resolves) {
    for (const uint32_t layer : rendering.layers_or_views(0, rendering.layers)) {
      blitter_.resolve({layer_of(*from, layer), layer_of(*to, layer), box, box, mode == VK_RESOLVE_MODE_AVERAGE_BIT});
    }
  }
  begin(subpasses_.subspan(1));
}

const Rendering& Renderer::current() const {
  if (subpasses_.empty()) fail("a command that needs a render pass is outside one");
  return subpasses_.front();
}

uint32_t Renderer::view_count() const {
  return subpasses_.empty() ? 1 : std::max(std::popcount(current().view_mask), 1);
}

void Renderer::draw(raster::Draw draw) {
  const Rendering& rendering = current();
  draw.geometry.scissor = draw.geometry.scissor.within(rendering.area);
  draw.passed_samples = counts_samples_ ? &passed_samples_ : nullptr;
  const auto add_for_view = [&](raster::Draw own, uint32_t view) {
    own.constants.view_index = view;
    own.fragment.streams.resize(raster::kMaxAttachments);
    for (size_t i = 0; i < raster::kMaxAttachments; ++i) {
      const ImageState* image = rendering.attachments[i];
      if (image == nullptr) continue;
      const ImageState::Level& level = image->levels[0];
      own.fragment.streams[i] = {image->memory + level.offset + (size_t{view} * level.slice_pitch), level.slice_pitch};
      own.constants.row_pitches[i] = level.row_pitch;
    }
    scene_.add(std::move(own));
  };
  if (rendering.view_mask == 0) {
    add_for_view(std::move(draw), 0);
  } else {
    for (const uint32_t view : rendering.layers_or_views(0, 1)) add_for_view(draw, view);
  }
}

void Renderer::clear(const VkClearAttachment& attachment, const VkClearRect& rectangle) {
  const Rendering& rendering = current();
  const auto aspects = std::to_array<std::pair<VkImageAspectFlags, uint32_t>>({
      {VK_IMAGE_ASPECT_COLOR_BIT, attachment.colorAttachment},
      {VK_IMAGE_ASPECT_DEPTH_BIT, raster::kDepthAttachment},
      {VK_IMAGE_ASPECT_STENCIL_BIT, raster::kStencilAttachment},
  });
  Rendering part{.area = box_of(rectangle.rect)};
  const std::vector<uint32_t> layers = rendering.layers_or_views(rectangle.baseArrayLayer, rectangle.layerCount);
  for (const auto& [aspect, index] : aspects) {
    if ((attachment.aspectMask & aspect) != 0 && index < raster::kMaxAttachments)
      part.add_clears(rendering.attachments[index], aspect, attachment.clearValue, layers);
  }
  for (const raster::Clear& clear : part.clears) scene_.add(clear);
}

void Renderer::begin_counting() {
  counts_samples_ = true;
  passed_samples_ = 0;
}

uint64_t Renderer::end_counting() {
  flush();
  counts_samples_ = false;
  return passed_samples_;
}

}  // namespace lanewise::vulkan
