// Arenas hand out memory quickly and free it all at once, which suits the many small objects that a compiler makes.
#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <type_traits>
#include <unordered_map>

namespace lanewise {

// Stores many small arrays, and frees them when it is destroyed. Moving the arena does not move the arrays.
class Arena {
 public:
  template <class T>
    requires std::is_trivially_copyable_v<T>
  std::span<T> copy(std::span<const T> items) {
    if (items.empty()) return {};
    T* stored = static_cast<T*>(memory_->allocate(items.size_bytes(), alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), stored);
    return {stored, items.size()};
  }

 private:
  std::unique_ptr<std::pmr::monotonic_buffer_resource> memory_ =
      std::make_unique<std::pmr::monotonic_buffer_resource>();
};

// Gives a container an arena of its own, so that its nodes lie together in memory and are freed all at once.
template <class T>
class ArenaAllocator {
 public:
  // NOLINTBEGIN(readability-identifier-naming): the standard chooses these names
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;
  // NOLINTEND(readability-identifier-naming)

  ArenaAllocator() = default;
  // Declaring these makes a move act as a copy, because a container may still use an allocator that it has moved from.
  ArenaAllocator(const ArenaAllocator&) = default;
  ArenaAllocator& operator=(const ArenaAllocator&) = default;
  template <class Other>
  ArenaAllocator(const ArenaAllocator<Other>& other) : memory_(other.memory_) {}  // NOLINT(*-explicit-*)

  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
  T* allocate(size_t count) { return static_cast<T*>(memory_->allocate(count * sizeof(T), alignof(T))); }
  void deallocate(T*, size_t) {}
  bool operator==(const ArenaAllocator&) const = default;

 private:
  template <class>
  friend class ArenaAllocator;

  std::shared_ptr<std::pmr::monotonic_buffer_resource> memory_ =
      std::make_shared<std::pmr::monotonic_buffer_resource>();
};

template <class Key, class Value, class Hash = std::hash<Key>>
using ArenaMap = std::unordered_map<Key, Value, Hash, std::equal_to<>, ArenaAllocator<std::pair<const Key, Value>>>;

}  // namespace lanewise
