#include "runtime/allocations.h"

#include <sys/mman.h>
#include <unistd.h>

#include <deque>
#include <map>
#include <optional>
#include <ranges>
#include <set>

#include "runtime/unwritten.h"

namespace lanewise {
namespace {

// Holds on to freed memory, and lets the oldest go when there is too much of it.
class Quarantine {
 public:
  void add(FreedMemory memory) {
    give_back_pages(memory.bytes);
    bytes_ += memory.bytes.size();
    oldest_first_.push_back(end_of(memory.bytes));
    by_end_.emplace(oldest_first_.back(), std::move(memory));
    while (oldest_first_.size() > kMostBlocks || bytes_ > kMostBytes) {
      bytes_ -= by_end_.extract(oldest_first_.front()).mapped().bytes.size();
      oldest_first_.pop_front();
    }
  }

  const FreedMemory* find(std::span<const std::byte> bytes) const {
    const auto next = by_end_.upper_bound(start_of(bytes));
    return next != by_end_.end() && start_of(next->second.bytes) < end_of(bytes) ? &next->second : nullptr;
  }

 private:
  static constexpr size_t kMostBlocks = 4096;
  static constexpr uint64_t kMostBytes = uint64_t{4} << 30;

  static void give_back_pages(std::span<std::byte> bytes) {
    const auto page = static_cast<uint64_t>(getpagesize());
    const uint64_t begin = align_up(start_of(bytes), page);
    const uint64_t end = end_of(bytes) / page * page;
    if (begin < end) madvise(std::bit_cast<void*>(begin), end - begin, MADV_DONTNEED);
  }

  std::map<uint64_t, FreedMemory> by_end_;
  std::deque<uint64_t> oldest_first_;
  uint64_t bytes_ = 0;
};

}  // namespace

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
  std::map<uint64_t, std::shared_ptr<WrittenBits>> written_bits;  // by the end of their allocation
  std::optional<Quarantine> quarantine;
};

Allocation::~Allocation() {
  if (bytes_.empty()) return;
  const LockedAllocations locked;
  auto& [mutex, allocations, addressable, written_bits, quarantine] = locked.table_;
  addressable.erase({bytes_.data(), this});
  if (allocations.erase({bytes_.data(), this}) == 0) return;
  addressable.erase(addressable.lower_bound({bytes_.data(), nullptr}),
                    addressable.lower_bound({bytes_.data() + bytes_.size(), nullptr}));
  if (const auto own = written_bits.find(end_of(bytes_));
      own != written_bits.end() && own->second->bytes().data() == bytes_.data())
    written_bits.erase(own);
  if (quarantine && storage_ != nullptr && storage_->data() != nullptr)
    quarantine->add({bytes_, std::move(name_), std::move(*storage_)});
}

void Allocation::enter(std::span<std::byte> bytes, ClearedBlock* storage) {
  const LockedAllocations locked;
  storage_ = storage;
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

void LockedAllocations::start_quarantine() {
  if (!table_.quarantine) table_.quarantine.emplace();
}

const FreedMemory* LockedAllocations::find_freed(std::span<const std::byte> bytes) const {
  return table_.quarantine ? table_.quarantine->find(bytes) : nullptr;
}

std::shared_ptr<WrittenBits> LockedAllocations::written_bits_at(uint64_t address) const {
  const auto next = table_.written_bits.upper_bound(address);
  return next != table_.written_bits.end() && start_of(next->second->bytes()) <= address ? next->second : nullptr;
}

std::shared_ptr<WrittenBits> LockedAllocations::add_written_bits(std::span<const std::byte> bytes) {
  const Allocation* allocation = find(bytes);
  if (allocation == nullptr) return nullptr;
  const std::span<const std::byte> all = allocation->bytes();
  return table_.written_bits.emplace(end_of(all), std::make_shared<WrittenBits>(all)).first->second;
}

}  // namespace lanewise
