// Implements what descriptor pools and command pools have in common.
#pragma once

#include <unordered_map>

#include "driver/vulkan/common.h"

namespace lanewise::vulkan {

// A pool owns the objects that were allocated from it, and destroys those that are left when it is destroyed.
template <class Object>
struct Pool {
  struct Destroy {
    void operator()(Object* object) const { destroy(handle_of(object)); }
  };
  using Owned = std::unique_ptr<Object, Destroy>;

  // If any object cannot be made, this frees the others and sets every handle to null, as Vulkan requires.
  template <class Handle>
  VkResult allocate(std::span<Handle> handles, const std::invocable<size_t> auto& make) {
    std::ranges::fill(handles, nullptr);
    try {
      for (size_t i = 0; i < handles.size(); ++i) {
        Owned object(make(i).release());
        handles[i] = handle_of(object.get());
        objects.emplace(unwrap(handles[i]), std::move(object));
      }
    } catch (const std::bad_alloc&) {
      free(handles);
      std::ranges::fill(handles, nullptr);
      return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    return VK_SUCCESS;
  }

  template <class Handle>
  void free(std::span<Handle> handles) {
    for (const Handle handle : handles) objects.erase(unwrap(handle));
  }

  std::unordered_map<const Object*, Owned> objects;
};

}  // namespace lanewise::vulkan
