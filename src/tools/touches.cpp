#include "tools/touches.h"

namespace lanewise::sanitizer {
namespace {

// This keeps the set below four times the size of its pages. Bytes from still more places are put down to the first.
constexpr size_t kMostLayers = 30;

}  // namespace

void TouchedBytes::Marker::lock_page() {
  lock_ = std::unique_lock(page_->lock);
  layer_ = nullptr;
  if (!page_->first_place) page_->first_place = place_;
  if (page_->first_place == place_) return;
  std::vector<Layer>& layers = page_->layers;
  if (const auto own = std::ranges::find(layers, place_, &Layer::place); own != layers.end()) {
    layer_ = &own->lines;
  } else if (layers.size() < kMostLayers) {
    layer_ = &layers.emplace_back(Layer{place_}).lines;
  }
}

std::vector<std::span<std::byte>> TouchedBytes::runs() const {
  std::vector<std::span<std::byte>> runs;
  pages_.for_each([&](uint64_t number, const Page& page) {
    for (uint64_t line = 0; line < kLinesInPage; ++line)
      append_runs(runs, (number * kLinesInPage) + line, page.all[line].load(std::memory_order_relaxed));
  });
  return runs;
}

uint32_t TouchedBytes::place_of(const std::byte* byte) const {
  const auto address = std::bit_cast<uint64_t>(byte);
  const uint64_t line = address / kLineBytes;
  const Page* page = pages_.find(line / kLinesInPage);
  if (page == nullptr) return 0;
  for (const Layer& layer : page->layers) {
    if (((layer.lines[line % kLinesInPage] >> (address % kLineBytes)) & 1) != 0) return layer.place;
  }
  return page->first_place.value_or(0);
}

}  // namespace lanewise::sanitizer
