#pragma once

#include "engine/rdna/transfer.h"

namespace lanewise::rdna::sim {

// A buffer resource descriptor, as four SGPRs hold it.
class Buffer {
 public:
  Buffer(const Wave& wave, Register first);

  // The private segment buffer that a GFX10 kernel may ask for.
  static std::array<uint64_t, 2> for_scratch(uint64_t base, const Gpu& gpu);

  // `offset` is the sum of the VGPR's and the instruction's.
  Place locate(uint32_t lane, uint32_t index, uint64_t offset, uint32_t scalar_offset, uint32_t bytes) const;
  // For a scalar load, which ignores all but the base and the size.
  Place locate_scalar(uint64_t offset, uint32_t bytes) const;

 private:
  enum class RangeCheck : uint8_t { index_and_offset, index, emptiness, raw };

  uint64_t room(uint64_t index, uint64_t offset, uint32_t scalar_offset) const;

  const Wave& wave_;
  uint64_t base_;
  uint32_t stride_;
  uint32_t records_;
  uint32_t swizzled_bytes_;  // of an element, or 0
  uint32_t index_stride_;
  bool adds_lane_;
  bool has_format_;
  RangeCheck check_;
};

}  // namespace lanewise::rdna::sim
