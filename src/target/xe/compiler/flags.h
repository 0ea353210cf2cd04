#pragma once

#include "target/xe/compiler/emitter.h"

namespace lanewise::xe {

// Tracks which booleans are in the flag registers. A boolean lives in a temporary: as a lane mask in a scalar, or as 0
// or 1 in a vector. Flags are never allocated. They only cache the booleans that the block used last, so most of the
// copies to temporaries are dead.
class Flags {
 public:
  // Which bits of a flag are valid: that of the first lane, those of the active lanes, or all of them.
  enum class Extent : uint8_t { first, active, all };

  explicit Flags(Emitter& out) : out_(out) {}

  // Returns a boolean as a lane mask. Its bits for inactive lanes mean nothing, unless the boolean was computed as a
  // scalar, in which case the mask is 0 or all ones.
  View mask_of(View boolean);
  Flag load(View boolean, Extent extent);

  // `take` frees the least recently used flag for an instruction to write. `keep` then copies that flag to a temporary.
  uint8_t take();
  View keep(Flag flag);
  void note(View boolean, Flag flag, Extent extent);
  View view_of(uint8_t flag) const { return View::fixed(File::flag, 2U * flag, mask_type()); }
  DataType mask_type() const { return out_.width() == 32 ? DataType::ud : DataType::uw; }

 private:
  // Records which boolean temporary a flag register now holds.
  struct Entry {
    Temp temp = kNoTemp;
    bool is_inverted = false;
    Extent extent = Extent::first;
    uint32_t last_use = 0;
  };

  void enter_block();

  Emitter& out_;
  std::array<Entry, 4> entries_;
  BlockIndex block_ = 0;
  uint32_t clock_ = 0;
};

}  // namespace lanewise::xe
