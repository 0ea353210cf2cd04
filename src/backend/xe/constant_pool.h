#pragma once

#include <deque>

#include "backend/xe/selected.h"

namespace lanewise::xe {

// Scalars that hold the constants which an instruction cannot take as immediates. They are shared and kept out of
// loops, but only so many, as a scalar cannot be spilled.
class ConstantPool {
 public:
  explicit ConstantPool(Selected& selected) : selected_(selected) {}

  // For a draft that is about to be appended to this block. Blocks come in order.
  View in_register(View constant, BlockIndex block);

 private:
  struct Entry {
    uint64_t bits;
    Temp temp;
    BlockIndex last_block;  // that may use it
  };

  Selected& selected_;
  std::deque<Entry> entries_;
  BlockIndex preheader_ = 0;
  uint32_t hoisted_ = 0;  // to there
};

}  // namespace lanewise::xe
