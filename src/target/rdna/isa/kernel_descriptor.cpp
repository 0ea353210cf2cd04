#include "target/rdna/isa/kernel_descriptor.h"

#include <algorithm>

#include "support/bits.h"
#include "support/error.h"
#include "target/rdna/isa/occupancy.h"

namespace lanewise::rdna {

namespace {

constexpr std::array<uint32_t KernelDescriptor::*, 4> kWords = {
    &KernelDescriptor::compute_pgm_rsrc1, &KernelDescriptor::compute_pgm_rsrc2, &KernelDescriptor::compute_pgm_rsrc3,
    &KernelDescriptor::kernel_code_properties};

}  // namespace

uint32_t KernelDescriptor::get(Field field) const {
  return this->*kWords[static_cast<size_t>(field.word)] >> field.shift & low_bits(field.width);
}

void KernelDescriptor::set(Field field, uint32_t value) {
  if (value > low_bits(field.width)) internal_error("{} does not fit its field of the kernel descriptor", value);
  this->*kWords[static_cast<size_t>(field.word)] ^= (get(field) ^ value) << field.shift;
}

uint32_t user_sgpr_count(const Binary& binary) {
  if (!binary.gpu.is_gfx11()) return binary.scratch_bytes != 0 ? 4 : 2;
  if (binary.gpu.is_wave64()) return 2;
  // UserSGPRInit16Bug: in wave32, gfx1100 must be asked for at least 16 user and system SGPRs.
  return 16 - static_cast<uint32_t>(std::ranges::count(binary.uses_workgroup_id, true));
}

KernelDescriptor descriptor_of(const Binary& binary) {
  using Descriptor = KernelDescriptor;
  constexpr uint32_t kKeepDenormals = 3;
  const Gpu& gpu = binary.gpu;
  Descriptor descriptor{.group_segment_fixed_size = binary.lds_bytes,
                        .private_segment_fixed_size = binary.scratch_bytes,
                        .kernarg_size = binary.argument_bytes};
  const auto set_flag = [&](Descriptor::Field field, bool value) { descriptor.set(field, value ? 1 : 0); };

  descriptor.set(Descriptor::kVgprBlocks, divide_up(std::max(binary.vgprs, 1U), vgpr_granule(gpu)) - 1);
  descriptor.set(Descriptor::kSharedVgprBlocks, divide_up(binary.shared_vgprs, 8U));
  descriptor.set(Descriptor::kDenormMode32, kKeepDenormals);
  descriptor.set(Descriptor::kDenormMode16And64, kKeepDenormals);
  // IEEE mode stays off, because in it a minimum does not ignore a signalling NaN. WGP mode stays off, because in it a
  // workgroup's waves may have different caches.
  for (const auto field :
       {Descriptor::kDx10Clamp, Descriptor::kMemoryOrdered, Descriptor::kForwardProgress, Descriptor::kArgumentPointer})
    set_flag(field, true);
  set_flag(Descriptor::kWave32, !gpu.is_wave64());

  // GFX11 points FLAT_SCRATCH at the wave's scratch by itself.
  const bool initialises_scratch = binary.scratch_bytes != 0 && !gpu.is_gfx11();
  set_flag(Descriptor::kPrivateSegment, binary.scratch_bytes != 0);
  set_flag(Descriptor::kFlatScratchInit, initialises_scratch);
  descriptor.set(Descriptor::kUserSgprCount, user_sgpr_count(binary));
  for (size_t axis = 0; axis < 3; ++axis) set_flag(Descriptor::kWorkgroupId[axis], binary.uses_workgroup_id[axis]);
  return descriptor;
}

}  // namespace lanewise::rdna
