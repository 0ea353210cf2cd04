#include "tools/sanitizer/dispatch_memory.h"

#include <fmt/format.h>

#include "runtime/allocations.h"
#include "tools/extents.h"

namespace lanewise::sanitizer {
namespace {

// The host's writes are looked for in pieces of this size, so that a large buffer that stays unwritten costs little.
constexpr size_t kSearchedBytes = 64 << 10;

std::vector<std::span<std::byte>> joined(std::vector<std::span<std::byte>> buffers) {
  std::ranges::sort(buffers, {}, &std::span<std::byte>::data);
  std::vector<std::span<std::byte>> all;
  for (const std::span<std::byte> buffer : buffers) {
    if (!all.empty() && start_of(buffer) < end_of(all.back())) {
      all.back() = bytes_between(start_of(all.back()), std::max(end_of(all.back()), end_of(buffer)));
    } else if (!buffer.empty()) {
      all.push_back(buffer);
    }
  }
  return all;
}

std::optional<std::string> name_of_texel(const ImageState& image, uint64_t offset) {
  for (uint32_t index = 0; index < image.level_count; ++index) {
    const ImageState::Level& level = image.levels[index];
    if (offset < level.offset || offset >= end_of_level(image, level)) continue;
    const uint64_t slice = level.slices > 1 ? (offset - level.offset) / level.slice_pitch : 0;
    const uint64_t in_slice = offset - level.offset - (slice * level.slice_pitch);
    const uint64_t y = level.height > 1 ? in_slice / level.row_pitch : 0;
    const uint64_t x = (in_slice - (y * level.row_pitch)) / (uint64_t{image.samples} * image.format.bytes);
    if (x >= level.width || y >= level.height) continue;
    return fmt::format("at texel ({}, {}, {}){}", x, y, slice, index != 0 ? fmt::format(" of level {}", index) : "");
  }
  return std::nullopt;
}

std::string name_in_addressable(uint64_t address) {
  const LockedAllocations allocations;
  for (const Allocation* buffer : allocations.addressable_buffers()) {
    const uint64_t offset = address - start_of(buffer->bytes());
    if (offset >= buffer->bytes().size()) continue;
    const Allocation* memory = buffer->name().empty() ? allocations.find(buffer->bytes()) : nullptr;
    const std::string& name = (memory != nullptr ? memory : buffer)->name();
    return fmt::format("at byte {} of {}, which is reached by address", offset,
                       name.empty() ? "a buffer" : fmt::format("buffer '{}'", name));
  }
  return fmt::format("at address {:#x}", address);
}

}  // namespace

DispatchMemory::DispatchMemory(const Interface& interface, const Dispatch& dispatch, Pointers pointers, TouchSink* sink)
    : interface_(interface), dispatch_(dispatch), sink_(sink), extents_(interface.resources.size()) {
  for (size_t index = 0; index < extents_.size(); ++index) {
    const Resource& resource = interface.resources[index];
    for (const Descriptor& descriptor : std::span(dispatch.resources[index], resource.count))
      extents_[index].push_back(extent_of(resource.kind, descriptor));
    if (pointers.reach_descriptors && resource.kind == Resource::Kind::buffer)
      reachable_.insert(reachable_.end(), extents_[index].begin(), extents_[index].end());
  }
  if (pointers.reach_addressable_buffers) {
    const LockedAllocations allocations;
    for (const Allocation* buffer : allocations.addressable_buffers()) reachable_.push_back(buffer->bytes());
  }
  reachable_ = joined(std::move(reachable_));
}

std::optional<std::span<std::byte>> DispatchMemory::find_reachable(uint64_t address, uint32_t bytes) const {
  const auto found = std::ranges::upper_bound(reachable_, address, {}, [](auto buffer) { return end_of(buffer); });
  if (found == reachable_.end() || address < start_of(*found) || end_of(*found) - address < bytes) return std::nullopt;
  return *found;
}

std::string DispatchMemory::name_of_byte(std::optional<uint32_t> resource, uint64_t address) const {
  for (uint32_t index = 0; index < extents_.size(); ++index) {
    const Resource& about = interface_.resources[index];
    for (uint32_t element = 0; element < about.count && resource.value_or(index) == index; ++element) {
      const uint64_t offset = address - start_of(extents_[index][element]);
      if (offset >= extents_[index][element].size()) continue;
      const std::optional<std::string> texel =
          about.kind == Resource::Kind::image ? name_of_texel(image_in(dispatch_.resources[index][element]), offset)
                                              : std::nullopt;
      return fmt::format("{}{}{}", texel.value_or(fmt::format("at byte {}", offset)),
                         about.count > 1 ? fmt::format(" of descriptor {}", element) : "",
                         resource ? "" : " of " + label_of(about));
    }
  }
  return name_in_addressable(address);
}

bool DispatchMemory::has_unwritten_after_host(std::span<const std::byte> bytes) const {
  for (bytes = from_first_unwritten(bytes); !bytes.empty(); bytes = from_first_unwritten(bytes)) {
    const std::span<const std::byte> piece = bytes.first(std::min(bytes.size(), kSearchedBytes));
    find_host_writes(piece);
    if (has_unwritten(piece)) return true;
  }
  return false;
}

bool DispatchMemory::may_be_unwritten(std::optional<uint32_t> resource) const {
  return std::ranges::any_of(extents(resource), [&](auto bytes) { return has_unwritten_after_host(bytes); });
}

void DispatchMemory::find_host_writes(std::span<const std::byte> bytes) const {
  if (sink_ != nullptr) sink_->find_host_writes(bytes);
}

std::shared_ptr<WrittenBits> DispatchMemory::written_bits_of(std::span<const std::byte> bytes) const {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = written_bits_.try_emplace({start_of(bytes), end_of(bytes)});
  if (is_new && has_unwritten_after_host(bytes)) {
    std::shared_ptr<WrittenBits> bits = written_bits_at(start_of(bytes));
    // A descriptor may run past its allocation, and the shader must not then read past the bits.
    if (bits != nullptr && end_of(bytes) <= end_of(bits->bytes())) entry->second = std::move(bits);
  }
  return entry->second;
}

std::optional<std::string> name_of_freed(std::span<const std::byte> bytes) {
  const LockedAllocations allocations;
  const FreedMemory* freed = allocations.find_freed(bytes);
  if (freed == nullptr) return std::nullopt;
  return freed->name.empty() ? "memory that has been freed"
                             : fmt::format("memory '{}', which has been freed", freed->name);
}

}  // namespace lanewise::sanitizer
