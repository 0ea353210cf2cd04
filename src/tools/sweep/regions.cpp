#include "tools/sweep/regions.h"

#include "runtime/allocations.h"
#include "tools/extents.h"
#include "tools/finding.h"
#include "tools/sweep/origin.h"

namespace lanewise::sweep {
namespace {

MemoryRegion region_of(const Resource& resource, const Descriptor& descriptor) {
  if (resource.kind != Resource::Kind::image || descriptor.address == nullptr)
    return {{descriptor.address, descriptor.size}, &resource};
  return {extent_of(resource.kind, descriptor), &resource, &image_in(descriptor)};
}

// A driver's descriptor may outlive its memory. All of a driver's memory is in the table of allocations, except that of
// inline uniform blocks.
bool is_stale(const MemoryRegion& region, size_t resource, const LockedAllocations& allocations) {
  const sanitizer::DispatchOrigin& origin = sanitizer::current_origin();
  if (!origin.is_from_driver || region.bytes.empty() || region.resource->kind == Resource::Kind::sampler) return false;
  const bool is_uniform = resource < origin.uses.size() && origin.uses[resource].kind == ResourceUse::Kind::uniform;
  return is_uniform ? allocations.find_freed(region.bytes) != nullptr : allocations.find(region.bytes) == nullptr;
}

bool holds(const MemoryRegion& region, uint64_t address, uint32_t bytes) {
  const uint64_t offset = address - start_of(region.bytes);
  return offset <= region.bytes.size() && bytes <= region.bytes.size() - offset;
}

// Returns a region for each buffer that has a device address. Overlapping buffers are merged into one region, which
// loses its name if the merge extends it. A buffer with no debug name takes the name of the allocation that holds it.
std::vector<MemoryRegion> addressable_regions(const LockedAllocations& allocations) {
  std::vector<MemoryRegion> regions;
  for (const Allocation* buffer : allocations.addressable_buffers()) {
    const std::span<std::byte> bytes = buffer->bytes();
    if (regions.empty() || end_of(regions.back().bytes) <= start_of(bytes)) {
      const Allocation* memory = buffer->name().empty() ? allocations.find(bytes) : nullptr;
      regions.push_back({.bytes = bytes, .name = (memory != nullptr ? memory : buffer)->name()});
    } else if (std::span<std::byte>& joined = regions.back().bytes; end_of(joined) < end_of(bytes)) {
      regions.back() = {{joined.data(), end_of(bytes) - start_of(joined)}};
    }
  }
  return regions;
}

}  // namespace

std::string MemoryRegion::label() const {
  if (resource != nullptr) return sanitizer::label_of(*resource);
  return name.empty() ? "a buffer that it reaches by address"
                      : fmt::format("buffer '{}', which it reaches by address,", name);
}

Regions::Regions(const Interface& interface, const Dispatch& dispatch)
    : push_constants_(dispatch.push_constants.begin(), dispatch.push_constants.end()) {
  const LockedAllocations allocations;
  for (size_t index = 0; index < dispatch.resources.size(); ++index) {
    const Resource& resource = interface.resources[index];
    const Descriptor* given = dispatch.resources[index];
    for (Descriptor& descriptor : descriptors_.emplace_back(given, given + resource.count)) {
      if (is_stale(region_of(resource, descriptor), index, allocations))
        descriptor = resource.kind == Resource::Kind::image ? empty_descriptor<ImageState>() : Descriptor();
      regions_.push_back(region_of(resource, descriptor));
    }
  }
  push_constants_.resize(kMaxArgumentBytes);
  regions_.push_back({push_constants_});
  first_addressable_ = regions_.size();
  std::ranges::move(addressable_regions(allocations), std::back_inserter(regions_));
}

std::optional<size_t> Regions::find_addressable(uint64_t address, uint32_t bytes) const {
  const std::span<const MemoryRegion> all = std::span(regions_).subspan(first_addressable_);
  if (all.empty() || address < start_of(all.front().bytes) || end_of(all.back().bytes) < address) return std::nullopt;
  const auto start = [](const MemoryRegion& it) { return start_of(it.bytes); };
  const auto found = std::prev(std::ranges::upper_bound(all, address, {}, start));
  return holds(*found, address, bytes) ? std::optional(first_addressable_ + (found - all.begin())) : std::nullopt;
}

std::optional<size_t> Regions::find_buffer(uint64_t address, uint32_t bytes,
                                           const std::function<bool(size_t)>& is_candidate) const {
  for (size_t index = 0; index < of_push_constants(); ++index) {
    const MemoryRegion& region = regions_[index];
    if (region.resource->kind == Resource::Kind::buffer && holds(region, address, bytes) && is_candidate(index))
      return index;
  }
  return std::nullopt;
}

std::optional<size_t> Regions::find_image(uint64_t state) const {
  const auto found = std::ranges::find(regions_, std::bit_cast<const ImageState*>(state), &MemoryRegion::image);
  return found != regions_.end() ? std::optional<size_t>(found - regions_.begin()) : std::nullopt;
}

}  // namespace lanewise::sweep
