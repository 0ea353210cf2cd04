#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <thread>

namespace lanewise {

// Is a lock for a few nanoseconds of work, which is all that a thread ever does to one page.
class SpinLock {
 public:
  void lock() {
    while (is_held_.exchange(true, std::memory_order_acquire)) {
      for (uint32_t tries = 0; is_held_.load(std::memory_order_relaxed); ++tries) {
        if (tries > kTriesBeforeYielding) std::this_thread::yield();
      }
    }
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  static constexpr uint32_t kTriesBeforeYielding = 4096;

  std::atomic<bool> is_held_ = false;
};

// Maps the numbers of a 48-bit address space's pages to objects, which are made when they are first asked for. It is a
// tree like a processor's page table, so that any number of threads can use it without a lock.
template <class Page, unsigned kLevels = 4>
class PageTable {
 public:
  PageTable() = default;
  PageTable(const PageTable&) = delete;
  PageTable& operator=(const PageTable&) = delete;
  ~PageTable() {
    for (std::atomic<Child*>& child : children_) delete child.load(std::memory_order_relaxed);
  }

  Page& operator[](uint64_t number) {
    std::atomic<Child*>& slot = children_[slot_of(number)];
    Child* child = slot.load(std::memory_order_acquire);
    if (child == nullptr) [[unlikely]]
      child = fill(slot);
    if constexpr (kLevels == 1) {
      return *child;
    } else {
      return (*child)[number];
    }
  }

  const Page* find(uint64_t number) const {
    const Child* child = children_[slot_of(number)].load(std::memory_order_acquire);
    if constexpr (kLevels == 1) {
      return child;
    } else {
      return child != nullptr ? child->find(number) : nullptr;
    }
  }

  // Calls `visit` with the number and the object of each page that has one, in order.
  void for_each(const std::invocable<uint64_t, const Page&> auto& visit, uint64_t prefix = 0) const {
    for (uint64_t slot = 0; slot < children_.size(); ++slot) {
      const Child* child = children_[slot].load(std::memory_order_acquire);
      if (child == nullptr) continue;
      if constexpr (kLevels == 1) {
        visit((prefix << kBits) | slot, *child);
      } else {
        child->for_each(visit, (prefix << kBits) | slot);
      }
    }
  }

 private:
  static constexpr unsigned kBits = 9;
  using Child = std::conditional_t<kLevels == 1, Page, PageTable<Page, kLevels - 1>>;

  static size_t slot_of(uint64_t number) { return (number >> (kBits * (kLevels - 1))) % (1U << kBits); }

  [[gnu::noinline]] static Child* fill(std::atomic<Child*>& slot) {
    auto made = std::make_unique<Child>();
    Child* other = nullptr;
    return slot.compare_exchange_strong(other, made.get(), std::memory_order_acq_rel) ? made.release() : other;
  }

  std::array<std::atomic<Child*>, 1U << kBits> children_{};
};

}  // namespace lanewise
