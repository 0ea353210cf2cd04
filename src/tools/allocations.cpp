#include "tools/allocations.h"

#include <algorithm>
#include <map>

#include "tools/regions.h"

namespace lanewise::sanitizer {
namespace {

struct Table {
  std::mutex mutex;
  std::map<const std::byte*, std::span<std::byte>> allocations;  // by their starts
  std::map<const void*, std::span<std::byte>> addressables;      // by their owners
};

Table& table() {
  static auto* const kTable = new Table;  // a program may free its buffers as it exits
  return *kTable;
}

}  // namespace

void add_allocation(std::span<std::byte> bytes) {
  const std::scoped_lock lock(table().mutex);
  table().allocations[bytes.data()] = bytes;
}

void remove_allocation(const std::byte* start) {
  const std::scoped_lock lock(table().mutex);
  const auto freed = table().allocations.extract(start);
  if (freed.empty()) return;
  std::erase_if(table().addressables, [&](const auto& it) { return lies_within(it.second, freed.mapped()); });
}

void add_addressable(const void* owner, std::span<std::byte> bytes) {
  const std::scoped_lock lock(table().mutex);
  table().addressables[owner] = bytes;
}

void remove_addressable(const void* owner) {
  const std::scoped_lock lock(table().mutex);
  table().addressables.erase(owner);
}

std::vector<std::span<std::byte>> addressable_ranges() {
  std::vector<std::span<std::byte>> all;
  {
    const std::scoped_lock lock(table().mutex);
    for (const auto& [owner, bytes] : table().addressables) all.push_back(bytes);
  }
  std::ranges::sort(all, {}, start_of);
  std::vector<std::span<std::byte>> joined;
  for (const std::span<std::byte> bytes : all) {
    if (joined.empty() || end_of(joined.back()) <= start_of(bytes)) {
      joined.push_back(bytes);
    } else if (end_of(joined.back()) < end_of(bytes)) {
      joined.back() = {joined.back().data(), end_of(bytes) - start_of(joined.back())};
    }
  }
  return joined;
}

HeldAllocations::HeldAllocations() : lock_(table().mutex) {}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): the answer holds only while the lock does
bool HeldAllocations::contain(std::span<const std::byte> bytes) const {
  const auto next = table().allocations.upper_bound(bytes.data());
  return next != table().allocations.begin() && lies_within(bytes, std::prev(next)->second);
}

}  // namespace lanewise::sanitizer
