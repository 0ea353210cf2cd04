#include "tools/regions.h"

#include "tools/allocations.h"
#include "tools/finding.h"

namespace lanewise::sanitizer {
namespace {

MemoryRegion region_of(const Resource& resource, const Descriptor& descriptor) {
  if (resource.kind != Resource::Kind::image || descriptor.address == nullptr)
    return {{descriptor.address, descriptor.size}, &resource};
  const auto& image = *reinterpret_cast<const ImageState*>(descriptor.address);
  size_t end = 0;
  for (const ImageState::Level& level : std::span(image.levels).first(image.level_count)) {
    if (level.width == 0 || level.height == 0 || level.slices == 0) continue;
    end = std::max(end, level.offset + (size_t{level.slices - 1} * level.slice_pitch) +
                            (size_t{level.height - 1} * level.row_pitch) + row_bytes(image, level));
  }
  return {{image.memory, end}, &resource, &image};
}

bool holds(const MemoryRegion& region, uint64_t address, uint32_t bytes) {
  const uint64_t offset = address - start_of(region.bytes);
  return offset <= region.bytes.size() && bytes <= region.bytes.size() - offset;
}

}  // namespace

size_t row_bytes(const ImageState& image, const ImageState::Level& level) {
  return size_t{level.width} * image.samples * image.format.bytes;
}

std::string MemoryRegion::label() const {
  return resource != nullptr ? label_of(*resource) : "a buffer that it reaches by address";
}

Regions::Regions(const Interface& interface, const Dispatch& dispatch)
    : push_constants_(dispatch.push_constants.begin(), dispatch.push_constants.end()) {
  for (size_t index = 0; index < dispatch.resources.size(); ++index) {
    const Resource& resource = interface.resources[index];
    for (const Descriptor& descriptor : std::span(dispatch.resources[index], resource.count))
      regions_.push_back(region_of(resource, descriptor));
  }
  push_constants_.resize(kMaxArgumentBytes);
  regions_.push_back({push_constants_});
  first_addressable_ = regions_.size();
  for (const std::span<std::byte> bytes : addressable_ranges()) regions_.push_back({bytes});
}

std::optional<size_t> Regions::find_addressable(uint64_t address, uint32_t bytes) const {
  const std::span<const MemoryRegion> all = std::span(regions_).subspan(first_addressable_);
  if (all.empty() || address < start_of(all.front().bytes) || end_of(all.back().bytes) < address) return std::nullopt;
  const auto start = [](const MemoryRegion& it) { return start_of(it.bytes); };
  const auto found = std::prev(std::ranges::upper_bound(all, address, {}, start));
  return holds(*found, address, bytes) ? std::optional(first_addressable_ + (found - all.begin())) : std::nullopt;
}

std::optional<size_t> Regions::find_descriptor(uint64_t address, uint32_t bytes,
                                               const std::function<bool(size_t)>& is_candidate) const {
  for (size_t index = 0; index < of_push_constants(); ++index) {
    const MemoryRegion& region = regions_[index];
    if (region.resource->kind == Resource::Kind::buffer && holds(region, address, bytes) && is_candidate(index))
      return index;
  }
  return std::nullopt;
}

}  // namespace lanewise::sanitizer
