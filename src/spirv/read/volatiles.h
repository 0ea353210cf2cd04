// Coherent and Volatile decorate variables, members and parameters. Once an image or a pointer has become a value, only
// its type is known, so this records which types may refer to such memory.
#pragma once

#include <set>

#include "spirv/read/types.h"

namespace lanewise::spirv {

// Remembers which types occur in memory that is decorated Coherent or Volatile.
class Volatiles {
 public:
  // Records the type of a variable or a parameter. `is_decorated` says whether that has either decoration itself.
  void add(const SpvType& declared, bool is_decorated);

  // Returns whether an image or a pointer of this type may refer to volatile memory.
  bool may_hide_behind(const SpvType& type) const;

 private:
  // Records a type that memory of this storage class holds.
  void add_contents(spv::StorageClass storage, const SpvType& type, bool is_volatile);

  // The flag says whether the type was seen in volatile memory. It may be volatile in one place and not in another.
  std::set<std::tuple<spv::StorageClass, const SpvType*, bool>> seen_;
};

}  // namespace lanewise::spirv
