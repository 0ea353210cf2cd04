// Knows where a program's buffers and images lie, so that a message can name the one that holds a byte.
#pragma once

#include <string>
#include <unordered_map>

#include "abi/image_state.h"
#include "tools/hazards/ranges.h"

namespace lanewise::hazards {

class Names {
 public:
  // An image has the layout of each of its planes. A buffer has none.
  void place(const void* object, const Range& bytes, std::vector<ImageState> planes);
  void rename(const void* object, std::string name) { objects_[object].name = std::move(name); }
  void forget(const void* object) { objects_.erase(object); }

  // Returns words such as "byte 64 of buffer 'weights'" or "texel (3, 0) of level 1 of image 2". An object with no
  // debug name is numbered in the order in which its kind were given memory. This takes time for each object.
  std::string describe(uintptr_t address) const;

 private:
  struct Object {
    std::string describe(uintptr_t address) const;

    Range bytes;
    std::vector<ImageState> planes;
    uint64_t number = 0;
    std::string name;
  };

  std::unordered_map<const void*, Object> objects_;
  uint64_t buffer_count_ = 0;
  uint64_t image_count_ = 0;
};

}  // namespace lanewise::hazards
