#include "tools/touches.h"

namespace lanewise::sanitizer {
namespace {

// A page that has this many layers gets no more for single threads.
constexpr size_t kMostPrivateLayers = 8;
// This keeps the set below four times the size of its pages. Bytes from still more places are put down to another.
constexpr size_t kMostLayers = 30;

void append_run(std::vector<std::span<std::byte>>& runs, uint64_t begin, uint64_t end) {
  if (!runs.empty() && end_of(runs.back()) == begin) {
    runs.back() = bytes_between(start_of(runs.back()), end);
  } else {
    runs.push_back(bytes_between(begin, end));
  }
}

}  // namespace

TouchedBytes::Page::~Page() {
  for (const Layer* layer = newest; layer != nullptr;) delete std::exchange(layer, layer->older);
}

TouchedBytes::Layer* TouchedBytes::Marker::find_or_add_layer(uint64_t number) const {
  Page& page = set_->pages_[number];
  size_t count = 0;
  Layer* shared = nullptr;
  Layer* newest = page.newest.load(std::memory_order_acquire);
  for (Layer* layer = newest; layer != nullptr; layer = layer->older, ++count) {
    if (layer->place == place_ && (layer->thread == thread_ || layer->thread == nullptr)) return layer;
    if (layer->thread == nullptr) shared = layer;
  }
  if (count >= kMostLayers && shared != nullptr) return shared;
  auto* layer = new Layer{place_, count < kMostPrivateLayers ? thread_ : nullptr, newest};
  while (!page.newest.compare_exchange_weak(layer->older, layer, std::memory_order_acq_rel)) {
  }
  return layer;
}

std::vector<std::span<std::byte>> TouchedBytes::runs() const {
  std::vector<std::span<std::byte>> runs;
  pages_.for_each([&](uint64_t number, const Page& page) {
    std::array<ByteMask, kLinesInPage> all{};
    for (const Layer* layer = page.newest; layer != nullptr; layer = layer->older) {
      for (uint64_t line = 0; line < kLinesInPage; ++line)
        all[line] |= layer->lines[line].load(std::memory_order_relaxed);
    }
    if (std::ranges::count(all, kWholeLine) == kLinesInPage) {
      append_run(runs, number * kPageBytes, (number + 1) * kPageBytes);
      return;
    }
    for (uint64_t line = 0; line < kLinesInPage; ++line) {
      const uint64_t start = (number * kPageBytes) + (line * kLineBytes);
      for_each_run_of_bits(
          all[line], [&](unsigned first, unsigned count) { append_run(runs, start + first, start + first + count); });
    }
  });
  return runs;
}

// Of the places that touched the byte, this gives the one that came to its page first.
uint32_t TouchedBytes::place_of(const std::byte* byte) const {
  const auto address = std::bit_cast<uint64_t>(byte);
  const Page* page = pages_.find(address / kPageBytes);
  uint32_t place = 0;
  for (const Layer* layer = page != nullptr ? page->newest.load() : nullptr; layer != nullptr; layer = layer->older) {
    if (((layer->lines[address / kLineBytes % kLinesInPage] >> (address % kLineBytes)) & 1) != 0) place = layer->place;
  }
  return place;
}

}  // namespace lanewise::sanitizer
