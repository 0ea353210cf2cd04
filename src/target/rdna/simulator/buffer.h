#pragma once

#include "target/rdna/simulator/transfer.h"

namespace lanewise::rdna::sim {

// A buffer resource descriptor, as four SGPRs hold it.
class Buffer {
 public:
  Buffer(const Wave& wave, Register first);

  // Returns the descriptor of the private segment buffer, which a GFX10 kernel may ask for.
  static std::array<uint64_t, 2> for_scratch(uint64_t base, const Gpu& gpu);

  // `offset` is the sum of the offset in the VGPR and the instruction's immediate.
  Place locate(uint32_t lane, uint32_t index, uint64_t offset, uint32_t scalar_offset, uint32_t bytes) const;
  // A scalar load ignores everything in the descriptor but the base and the size.
  Place locate_scalar(uint64_t offset, uint32_t bytes) const;

 private:
  // Names the ways of checking bounds that a buffer descriptor's OOB_SELECT field chooses from.
  enum class RangeCheck : uint8_t { index_and_offset, index, emptiness, raw };

  uint64_t room(uint64_t index, uint64_t offset, uint32_t scalar_offset) const;

  const Wave& wave_;
  uint64_t base_;
  uint32_t stride_;
  uint32_t records_;
  uint32_t swizzled_bytes_;  // the size of a swizzled element, or 0 if the buffer is not swizzled
  uint32_t index_stride_;
  bool adds_lane_;
  bool has_format_;
  RangeCheck check_;
};

}  // namespace lanewise::rdna::sim
