#include "sanitizer/shadow.h"

#include <sys/mman.h>

#include "ir/limits.h"
#include "support/bits.h"
#include "support/error.h"

namespace lanewise::sanitizer {
namespace {

constexpr uint64_t kCacheLine = 64;
// Planes a whole number of pages apart would compete for the same lines of the cache.
constexpr uint64_t kStagger = 9 * kCacheLine;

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

std::vector<Writes> writes_of(const Module& module) {
  const Function& function = module.entry();
  std::vector<Writes> all(module.interface.resources.size());
  for (const Instruction& it : function) {
    const bool writes_buffer = has(it.op, Property::access) && has(it.op, Property::writes);
    if (!writes_buffer && it.op != Op::image_store && it.op != Op::image_texel) continue;
    const Instruction* descriptor = function.producer(it.operands[0], Op::buffer);
    if (descriptor == nullptr) continue;
    Writes& writes = all[descriptor->attributes.index];
    const Type type = writes_buffer ? function.access_type(it) : Type::i32;
    writes.type = writes.smallest == 0 || writes.type == type ? std::optional(type) : std::nullopt;
    writes.smallest = std::min(writes.smallest != 0 ? writes.smallest : kCellBytes, byte_size(type));
  }
  return all;
}

// One granule serves all that are watched, as a chain of overlaps may join any two. A plane's offsets have 31 bits.
ShadowLayout::ShadowLayout(const Interface& interface, std::span<const Writes> writes,
                           std::span<const Descriptor* const> resources)
    : granules_(resources.size()), starts_(resources.size()) {
  const std::vector<Extent> extents = extents_in_order(interface, resources);
  const std::vector<std::span<const Extent>> groups = overlapping_groups(extents);
  const auto is_written = [&](const Extent& it) { return writes[it.resource].smallest != 0; };
  uint32_t granule = kCellBytes;
  for (const Extent& extent : extents)
    granule = std::min(granule, is_written(extent) ? writes[extent.resource].smallest : granule);
  for (const std::span<const Extent> group : groups) {
    if (std::ranges::none_of(group, is_written)) continue;
    for (const Extent& extent : group) granules_[extent.resource] = granule;
  }
  const uint64_t scale = kCellBytes / granule;
  for (const Extent& extent : extents) {
    if ((extent.end - extent.begin + kCacheLine) * scale > kMaxBufferBytes) granules_[extent.resource] = 0;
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

ShadowMemory::~ShadowMemory() { release(); }

void ShadowMemory::release() {
  if (start_ != nullptr) munmap(std::exchange(start_, nullptr), kPlanes * std::exchange(stride_, 0));
  next_stamp_ = 1;
}

uint32_t ShadowMemory::prepare(uint64_t plane_bytes, uint32_t workgroups) {
  if (plane_bytes > stride_ || workgroups > UINT32_MAX - next_stamp_) {
    release();
    const uint64_t stride = std::bit_ceil(plane_bytes + kCacheLine) + kStagger;
    void* pages =
        mmap(nullptr, kPlanes * stride, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) fail("the sanitizer cannot reserve {} bytes of shadow memory", kPlanes * stride);
    start_ = static_cast<std::byte*>(pages);
    stride_ = stride;
  }
  return std::exchange(next_stamp_, next_stamp_ + workgroups);
}

std::vector<RangeCache> bound_ranges(const Interface& interface, std::span<const Descriptor* const> resources) {
  std::vector<RangeCache> ranges;
  for (const Extent& it : extents_in_order(interface, resources)) ranges.push_back({it.begin, it.end - it.begin});
  return ranges;
}

}  // namespace lanewise::sanitizer
