#include "tools/sweep/inputs.h"

#include <cstring>

#include "support/bits.h"
#include "tools/hash.h"

namespace lanewise::sweep {
namespace {

// A shader may keep an address as two 32-bit words, so it need not be aligned to 8 bytes.
constexpr uint64_t kAddressAlignment = sizeof(uint32_t);

class InputHasher {
 public:
  InputHasher(const Regions& regions, std::vector<size_t>& order) : regions_(regions), order_(order) {}

  // Adds everything that a shader can learn about a region without reading its memory.
  void add_shape(size_t index) {
    const MemoryRegion& region = regions_[index];
    add_values(regions_.is_addressable(index) ? SIZE_MAX : index, region.bytes.size());
    if (const ImageState* image = region.image)
      add_values(image->format, image->samples, image->level_count, image->levels);
    if (region.resource != nullptr && region.resource->kind == Resource::Kind::sampler) add(region.bytes);
  }

  // Hashes a range of bytes. Addresses differ between runs, so a buffer address among the bytes is hashed as the
  // buffer's index in `order_` and the offset in that buffer.
  void add_range(std::span<const std::byte> memory, ByteRange range) {
    add_values(range);
    const uint64_t end = range.offset + range.size;
    uint64_t added = range.offset;
    uint64_t at = regions_.has_addressables() ? align_up(range.offset, kAddressAlignment) : end;
    while (at + sizeof(uint64_t) <= end) {
      uint64_t address = 0;
      std::memcpy(&address, &memory[at], sizeof(address));
      if (const std::optional<size_t> target = regions_.find_addressable(address, 0)) {
        add(memory.subspan(added, at - added));
        add_values(at, place_of(*target), address - start_of(regions_[*target].bytes));
        added = at += sizeof(address);
      } else {
        at += kAddressAlignment;
      }
    }
    add(memory.subspan(added, end - added));
  }

  // Returns the buffer's index in `order_`, after adding it there if it is new.
  size_t place_of(size_t addressable) {
    const auto [entry, is_new] = places_.try_emplace(addressable, order_.size());
    if (is_new) order_.push_back(addressable);
    return entry->second;
  }

  std::string finish() const { return hasher_.finish(); }

 private:
  void add(std::span<const std::byte> bytes) { hasher_.add(bytes); }
  void add_values(const auto&... values) { (add(std::as_bytes(std::span(&values, 1))), ...); }

  sanitizer::Hasher hasher_;
  const Regions& regions_;
  std::vector<size_t>& order_;
  std::map<size_t, size_t> places_;
};

}  // namespace

std::optional<Inputs> inputs_of(const Regions& regions, std::vector<size_t> given, std::span<const size_t> reached,
                                const ReadsOf& reads_of) {
  Inputs inputs{.regions = std::move(given)};
  InputHasher hasher(regions, inputs.regions);
  for (size_t place = 0; place < inputs.regions.size(); ++place) {
    const size_t region = inputs.regions[place];
    const ByteRanges* reads = reads_of(place, region);
    if (reads == nullptr) return std::nullopt;
    hasher.add_shape(region);
    for (const ByteRange range : *reads) hasher.add_range(regions[region].bytes, range);
    for (; place + 1 == inputs.regions.size() && !reached.empty(); reached = reached.subspan(1))
      hasher.place_of(reached.front());
  }
  inputs.hash = hasher.finish();
  return inputs;
}

}  // namespace lanewise::sweep
