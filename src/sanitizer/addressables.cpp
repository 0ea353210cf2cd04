#include "sanitizer/addressables.h"

#include <bit>
#include <map>
#include <mutex>

namespace lanewise::sanitizer {
namespace {

struct Addressables {
  std::mutex mutex;
  std::map<const void*, RangeCache> by_owner;
};

Addressables& addressables() {
  static auto* const kAll = new Addressables;  // a program may free its buffers as it exits
  return *kAll;
}

}  // namespace

void add_addressable(const void* owner, std::span<const std::byte> bytes) {
  const std::scoped_lock lock(addressables().mutex);
  addressables().by_owner[owner] = {std::bit_cast<uint64_t>(bytes.data()), bytes.size()};
}

void remove_addressable(const void* owner) {
  const std::scoped_lock lock(addressables().mutex);
  addressables().by_owner.erase(owner);
}

std::vector<RangeCache> addressable_ranges() {
  const std::scoped_lock lock(addressables().mutex);
  std::vector<RangeCache> ranges;
  for (const auto& [owner, range] : addressables().by_owner) ranges.push_back(range);
  return ranges;
}

}  // namespace lanewise::sanitizer
