#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <type_traits>

namespace lanewise {

// Storage for many small arrays that die together. Moving the arena leaves them in place.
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

}  // namespace lanewise
