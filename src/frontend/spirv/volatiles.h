// Coherent and Volatile decorate variables, members and parameters. Once an image or a pointer has become a value, only
// its type is known, so this records which types such memory may hide behind.
#pragma once

#include <set>

#include "frontend/spirv/types.h"

namespace lanewise::spirv {

class Volatiles {
 public:
  // Takes the type of a variable or a parameter, and whether that has either decoration itself.
  void add(const SpvType& declared, bool is_decorated);

  // Takes the type of an image or a pointer.
  bool may_hide_behind(const SpvType& type) const;

 private:
  // Takes a type that memory of this class holds.
  void add_contents(spv::StorageClass storage, const SpvType& type, bool is_volatile);

  // With whether it is in volatile memory. A type may be there in one place and not in another.
  std::set<std::tuple<spv::StorageClass, const SpvType*, bool>> seen_;
};

}  // namespace lanewise::spirv
