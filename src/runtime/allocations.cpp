#include "runtime/allocations.h"

#include <ranges>
#include <set>

namespace lanewise {

// Holds every allocation of the process, ordered by address.
struct LockedAllocations::Table {
  // Several entries may start at one address, so the entry itself is part of the key.
  using ByAddress = std::set<std::pair<const std::byte*, const Allocation*>>;

  // The table is never destroyed, because a program may free its memory in its own static destructors.
  static Table& instance() {
    static auto* const kTable = new Table;
    return *kTable;
  }

  std::mutex mutex;
  ByAddress allocations;
  ByAddress addressable;
};

Allocation::~Allocation() {
  if (bytes_.empty()) return;
  const LockedAllocations locked;
  auto& [mutex, allocations, addressable] = locked.table_;
  addressable.erase({bytes_.data(), this});
  if (allocations.erase({bytes_.data(), this}) == 0) return;
  addressable.erase(addressable.lower_bound({bytes_.data(), nullptr}),
                    addressable.lower_bound({bytes_.data() + bytes_.size(), nullptr}));
}

void Allocation::enter(std::span<std::byte> bytes) {
  const LockedAllocations locked;
  bytes_ = bytes;
  if (!bytes.empty()) locked.table_.allocations.emplace(bytes.data(), this);
}

void Allocation::enter_as_addressable(std::span<std::byte> bytes) {
  const LockedAllocations locked;
  bytes_ = bytes;
  if (!bytes.empty()) locked.table_.addressable.emplace(bytes.data(), this);
}

void Allocation::rename(std::string name) {
  const LockedAllocations locked;
  name_ = std::move(name);
}

LockedAllocations::LockedAllocations() : table_(Table::instance()), lock_(table_.mutex) {}

// The answer is nearly always the last allocation that starts at or before the bytes. The search goes on to earlier
// ones because OpenCL buffers that use the same host memory can lie inside each other.
const Allocation* LockedAllocations::find(std::span<const std::byte> bytes) const {
  if (bytes.data() == nullptr) return nullptr;
  const std::ranges::subrange earlier(table_.allocations.begin(),
                                      table_.allocations.lower_bound({bytes.data() + 1, nullptr}));
  for (const auto& [start, allocation] : std::views::reverse(earlier)) {
    if (bytes.data() + bytes.size() <= start + allocation->bytes().size()) return allocation;
  }
  return nullptr;
}

std::vector<const Allocation*> LockedAllocations::addressable_buffers() const {
  const auto buffers = std::views::values(table_.addressable);
  return {buffers.begin(), buffers.end()};
}

}  // namespace lanewise
