#pragma once

#include <deque>

#include "target/xe/compiler/selected.h"

namespace lanewise::xe {

// Keeps in scalars the constants that an instruction cannot take as immediates. They are shared and hoisted out of
// loops, but only up to a limit, because a scalar cannot be spilled.
class ConstantPool {
 public:
  explicit ConstantPool(Selected& selected) : selected_(selected) {}

  // Returns a scalar that holds the constant, for an instruction that is about to be appended to `block`. Blocks must
  // be visited in order.
  View in_register(View constant, BlockIndex block);

 private:
  // Records a constant that has been loaded into a temporary, so that it can be used again.
  struct Entry {
    uint64_t bits;
    Temp temp;
    BlockIndex last_block;  // the last block that may use it
  };

  Selected& selected_;
  std::deque<Entry> entries_;
  BlockIndex preheader_ = 0;
  uint32_t hoisted_ = 0;  // how many constants have been hoisted to `preheader_`
};

}  // namespace lanewise::xe
