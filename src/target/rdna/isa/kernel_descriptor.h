// The record from which the hardware launches a kernel. See "Kernel Descriptor" in LLVM's AMDGPUUsage.
#pragma once

#include "target/rdna/isa/binary.h"

namespace lanewise::rdna {

struct KernelDescriptor {
  // Names the descriptor's words that hold bit fields.
  enum class Word : uint8_t { rsrc1, rsrc2, rsrc3, properties };
  // Says where a bit field lies in the descriptor.
  struct Field {
    Word word;
    uint8_t shift;
    uint8_t width;
  };

  static constexpr Field kVgprBlocks{Word::rsrc1, 0, 6};  // holds the count minus one
  static constexpr Field kRoundMode32{Word::rsrc1, 12, 2};
  static constexpr Field kRoundMode16And64{Word::rsrc1, 14, 2};
  static constexpr Field kDenormMode32{Word::rsrc1, 16, 2};
  static constexpr Field kDenormMode16And64{Word::rsrc1, 18, 2};
  static constexpr Field kDx10Clamp{Word::rsrc1, 21, 1};
  static constexpr Field kIeeeMode{Word::rsrc1, 23, 1};
  static constexpr Field kWgpMode{Word::rsrc1, 29, 1};
  static constexpr Field kMemoryOrdered{Word::rsrc1, 30, 1};
  static constexpr Field kForwardProgress{Word::rsrc1, 31, 1};

  // On GFX10, setting this makes the last system SGPR hold the wave's offset into scratch.
  static constexpr Field kPrivateSegment{Word::rsrc2, 0, 1};
  static constexpr Field kUserSgprCount{Word::rsrc2, 1, 5};
  static constexpr std::array<Field, 3> kWorkgroupId{{{Word::rsrc2, 7, 1}, {Word::rsrc2, 8, 1}, {Word::rsrc2, 9, 1}}};
  static constexpr Field kWorkgroupInfo{Word::rsrc2, 10, 1};
  static constexpr Field kLocalIdAxes{Word::rsrc2, 11, 2};  // holds the count minus one

  static constexpr Field kSharedVgprBlocks{Word::rsrc3, 0, 4};  // in blocks of 8 VGPRs

  // These enable the user SGPRs that our kernels ask for, and are listed in the order of those registers.
  static constexpr Field kArgumentPointer{Word::properties, 3, 1};
  static constexpr Field kFlatScratchInit{Word::properties, 5, 1};

  static constexpr Field kWave32{Word::properties, 10, 1};

  uint32_t get(Field field) const;
  void set(Field field, uint32_t value);
  uint32_t wave_size() const { return get(kWave32) != 0 ? 32 : 64; }

  uint32_t group_segment_fixed_size = 0;
  uint32_t private_segment_fixed_size = 0;
  uint32_t kernarg_size = 0;
  uint32_t reserved0 = 0;
  int64_t kernel_code_entry_byte_offset = 0;  // from the descriptor
  std::array<uint32_t, 5> reserved1{};
  uint32_t compute_pgm_rsrc3 = 0;
  uint32_t compute_pgm_rsrc1 = 0;
  uint32_t compute_pgm_rsrc2 = 0;
  uint32_t kernel_code_properties = 0;  // the high half is kernarg_preload
  uint32_t reserved2 = 0;
};
static_assert(sizeof(KernelDescriptor) == 64);

// Returns the number of SGPRs before the workgroup's ids. On gfx1100 in wave32 it depends on which ids the kernel uses,
// and on GFX10 on whether it has scratch.
uint32_t user_sgpr_count(const Binary& binary);

// Fills in everything but the entry's offset. The float mode keeps denormals, and rounds to nearest even.
KernelDescriptor descriptor_of(const Binary& binary);

}  // namespace lanewise::rdna
