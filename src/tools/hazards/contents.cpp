#include "tools/hazards/contents.h"

#include <cmath>
#include <mutex>

#include "runtime/unwritten.h"
#include "tools/hazards/boxes.h"
#include "tools/hazards/host_pattern.h"

namespace lanewise::hazards {
namespace {

// Returns where a coordinate along one axis of a blit's box falls in the other box.
double across(const Blitter::Corners& own, const Blitter::Corners& other, size_t axis, double at) {
  return other[0][axis] + ((at - own[0][axis]) * (other[1][axis] - other[0][axis]) / (own[1][axis] - own[0][axis]));
}

}  // namespace

void Contents::allocate(const Range& memory) {
  mark_unwritten(bytes_of(memory));
  allocations_[memory.end] = memory.begin;
}

void Contents::free(const Range& memory) {
  unmap(memory);
  if (const auto found = allocations_.find(memory.end); found != allocations_.end() && found->second == memory.begin)
    allocations_.erase(found);
}

bool Contents::is_allocated(const Range& range) const {
  const auto next = allocations_.upper_bound(range.begin);
  return next != allocations_.end() && next->second <= range.begin;
}

// An OpenCL program may not map bytes for writing twice at once, and Vulkan's memory is always mapped whole.
void Contents::map(const Range& range) {
  if (range.is_empty() || is_mapped(range)) return;
  fill_with_host_pattern(range, range);
  const std::scoped_lock lock(mutex_);
  mappings_[range.end] = range.begin;
}

void Contents::unmap(const Range& range) {
  const std::vector<Range> mappings = mappings_around(range);
  const std::scoped_lock lock(mutex_);
  for (const Range& mapping : mappings) mappings_.erase(mapping.end);
}

std::vector<Range> Contents::mappings_around(const Range& range) const {
  const std::shared_lock lock(mutex_);
  std::vector<Range> found;
  for (auto it = mappings_.upper_bound(range.begin); it != mappings_.end() && it->second < range.end; ++it)
    found.push_back({it->second, it->first});
  return found;
}

bool Contents::is_mapped(const Range& range) const {
  const std::shared_lock lock(mutex_);
  const auto next = mappings_.upper_bound(range.begin);
  return next != mappings_.end() && next->second < range.end;
}

void Contents::find_host_writes(const Range& range) const {
  for (const Range& mapping : mappings_around(range)) mark_host_writes(mapping, range.within(mapping));
}

std::optional<uintptr_t> Contents::first_unwritten(const Ranges& ranges) const {
  for (const Range& range : ranges) {
    if (!has_unwritten(bytes_of(range))) continue;
    find_host_writes(range);
    if (const auto rest = from_first_unwritten(bytes_of(range)); !rest.empty()) return range_of(rest).begin;
  }
  return std::nullopt;
}

bool Contents::zero_unwritten(const Range& range) const {
  find_host_writes(range);
  const std::vector<std::span<std::byte>> runs = unwritten_runs(bytes_of(range));
  for (const std::span<std::byte> run : runs) std::ranges::fill(run, std::byte{0});
  mark_written(bytes_of(range));
  return !runs.empty();
}

void Contents::write(const Ranges& ranges) {
  for (const Range& range : ranges) mark_written(bytes_of(range));
}

void Contents::discard(const Ranges& ranges) {
  for (const Range& range : ranges) {
    if (!is_allocated(range)) continue;
    mark_unwritten(bytes_of(range));
    extend(discarded_, range);
  }
}

void Contents::copy(const CopyCommand& copy) {
  const Ranges targets = rows_of(copy.to);
  if (!is_allocated(hull_of(targets)) || !first_unwritten(rows_of(copy.from))) {
    write(targets);
    return;
  }
  for (size_t z = 0; z < copy.from.extent[2]; ++z) {
    for (size_t y = 0; y < copy.from.extent[1]; ++y) {
      find_host_writes(range_of(copy.from.row(y, z)));
      copy_unwritten(copy.from.row(y, z), copy.to.row(y, z));
    }
  }
  for (const Range& range : targets) extend(discarded_, range);
}

void Contents::blit(const Blitter::Request& request) {
  write(rows_of(box_in(request.destination, request.to)));
  if (!first_unwritten(rows_of(box_in(request.source, request.from)))) return;
  const auto& [first, last] = request.to;
  for (int32_t z = std::min(first[2], last[2]); z < std::max(first[2], last[2]); ++z) {
    for (int32_t y = std::min(first[1], last[1]); y < std::max(first[1], last[1]); ++y) discard_row(request, y, z);
  }
}

// A texel of the destination stays unwritten if it lies wholly within unwritten texels of the nearest row of the
// source.
void Contents::discard_row(const Blitter::Request& request, int32_t y, int32_t z) {
  const auto nearest = [&](size_t axis, int32_t at) {
    return static_cast<int32_t>(std::floor(across(request.to, request.from, axis, at + 0.5)));
  };
  const ByteBox row =
      box_in(request.source, {{{0, nearest(1, y), nearest(2, z)}, {INT32_MAX, nearest(1, y) + 1, nearest(2, z) + 1}}});
  if (row.row_count() == 0) return;
  find_host_writes(range_of(row.row(0)));
  const double texel_bytes = request.source.format.bytes * request.source.samples;
  const auto [left, right] =
      std::minmax({static_cast<double>(request.to[0][0]), static_cast<double>(request.to[1][0])});
  const auto in_destination = [&](const std::byte* byte) {
    return std::clamp(across(request.from, request.to, 0, static_cast<double>(byte - row.start) / texel_bytes), left,
                      right);
  };
  for (const std::span<std::byte> run : unwritten_runs(row.row(0))) {
    const auto [low, high] = std::minmax({in_destination(run.data()), in_destination(run.data() + run.size())});
    const raster::Box area{static_cast<int32_t>(std::ceil(low)), y, static_cast<int32_t>(std::floor(high)), y + 1};
    discard(area_of(request.destination, area, std::array{static_cast<uint32_t>(z)}));
  }
}

Ranges Contents::finish_command() {
  Ranges changed;
  for (const Range& range : std::exchange(discarded_, {})) {
    for (const Range& mapping : mappings_around(range)) {
      fill_with_host_pattern(mapping, range.within(mapping));
      extend(changed, range.within(mapping));
    }
  }
  return changed;
}

}  // namespace lanewise::hazards
