#include "tools/sanitizer/shadow.h"

#include <sys/mman.h>

#include "ir/limits.h"
#include "support/bits.h"
#include "support/error.h"

namespace lanewise::sanitizer {
namespace {

constexpr uint64_t kCacheLine = 64;
// This is added to the size of each plane, since planes that are a whole number of pages apart would compete for the
// same cache lines.
constexpr uint64_t kStagger = 9 * kCacheLine;

// An extent is the range of addresses that one buffer descriptor covers.
struct Extent {
  uint64_t begin;
  uint64_t end;
  uint32_t resource;
  uint32_t element;
};

std::vector<Extent> extents_in_order(const Interface& interface, std::span<const Descriptor* const> resources) {
  std::vector<Extent> extents;
  for (uint32_t resource = 0; resource < resources.size(); ++resource) {
    const Resource& about = interface.resources[resource];
    for (uint32_t element = 0; element < about.count && about.kind == Resource::Kind::buffer; ++element) {
      const auto [address, size] = resources[resource][element];
      const auto begin = std::bit_cast<uint64_t>(address);
      if (size != 0) extents.push_back({begin, begin + size, resource, element});
    }
  }
  std::ranges::sort(extents, {}, &Extent::begin);
  return extents;
}

std::vector<std::span<const Extent>> overlapping_groups(std::span<const Extent> extents) {
  std::vector<std::span<const Extent>> groups;
  for (size_t count = 0; !extents.empty(); extents = extents.subspan(std::exchange(count, 0))) {
    for (uint64_t end = extents[0].end; count < extents.size() && extents[count].begin < end; ++count)
      end = std::max(end, extents[count].end);
    groups.push_back(extents.first(count));
  }
  return groups;
}

}  // namespace

std::vector<uint32_t> smallest_writes_of(const Module& module) {
  const Function& function = module.entry();
  std::vector<uint32_t> all(module.interface.resources.size());
  for (const Instruction& it : function) {
    if (!has(it.op, Property::access) || !has(it.op, Property::writes)) continue;
    const Instruction* descriptor = function.producer(it.base(), Op::buffer);
    if (descriptor == nullptr) continue;
    uint32_t& smallest = all[descriptor->attributes.index];
    smallest = std::min(smallest != 0 ? smallest : kCellBytes, byte_size(function.access_type(it)));
  }
  return all;
}

// Every buffer that is checked for races is tracked in units (granules) of the same size, because overlapping buffers
// share shadow memory and a chain of overlaps may join any two of them.
ShadowLayout::ShadowLayout(const Interface& interface, std::span<const uint32_t> smallest_writes,
                           std::span<const Descriptor* const> resources)
    : granules_(resources.size()), starts_(resources.size()) {
  const std::vector<Extent> extents = extents_in_order(interface, resources);
  const std::vector<std::span<const Extent>> groups = overlapping_groups(extents);
  const auto is_written = [&](const Extent& it) { return smallest_writes[it.resource] != 0; };
  uint32_t granule = kCellBytes;
  for (const Extent& extent : extents)
    granule = std::min(granule, is_written(extent) ? smallest_writes[extent.resource] : granule);
  for (const std::span<const Extent> group : groups) {
    if (std::ranges::none_of(group, is_written)) continue;
    for (const Extent& extent : group) granules_[extent.resource] = granule;
  }
  const uint64_t scale = kCellBytes / granule;
  for (const Extent& extent : extents) {
    has_wide_planes_ |=
        granules_[extent.resource] != 0 && (extent.end - extent.begin + kCacheLine) * scale > kMaxBufferBytes;
  }
  for (size_t resource = 0; resource < resources.size(); ++resource) {
    if (granules_[resource] != 0) starts_[resource].resize(interface.resources[resource].count);
  }
  for (const std::span<const Extent> group : groups) {
    const uint64_t start = plane_bytes_;
    for (const auto& [begin, end, resource, element] : group) {
      if (granules_[resource] == 0) continue;
      starts_[resource][element] = start + ((begin - group[0].begin) * scale);
      plane_bytes_ =
          std::max(plane_bytes_, align_up(start + ((end - group[0].begin + kCellBytes) * scale), kCacheLine));
    }
  }
}

uint32_t ShadowMemory::prepare(uint64_t plane_bytes, uint32_t workgroups) {
  if (kPlanes * plane_bytes > memory_.size() || workgroups > UINT32_MAX - next_stamp_) {
    memory_ = ReservedMemory(kPlanes * (std::bit_ceil(plane_bytes + kCacheLine) + kStagger));
    next_stamp_ = 1;
  }
  return std::exchange(next_stamp_, next_stamp_ + workgroups);
}

}  // namespace lanewise::sanitizer
