#include "target/rdna/simulator/descriptor.h"

#include <cstring>

#include "support/error.h"
#include "target/machine/simulation/bit_operations.h"
#include "target/rdna/isa/instruction.h"

namespace lanewise::rdna::sim {
namespace {

constexpr uint32_t kMaxScratchBytes = 256 << 10;

}  // namespace

Descriptor::Descriptor(Simulator::DescriptorBytes bytes, const Gpu& gpu) {
  std::array<uint32_t, 16> words{};
  std::memcpy(words.data(), bytes.data(), bytes.size());
  const uint32_t rsrc3 = words[11];
  const uint32_t rsrc1 = words[12];
  const uint32_t rsrc2 = words[13];
  const uint32_t properties = words[14];

  lds_bytes = words[0];
  scratch_bytes = words[1];
  argument_bytes = words[2];
  vgprs = (field(rsrc1, 0, 6) + 1) * (gpu.is_wave64() ? 4 : 8);
  shared_vgprs = field(rsrc3, 0, 4) * 8;
  mode = field(rsrc1, 12, 8) | field(rsrc1, 21, 1) << 8 | field(rsrc1, 23, 1) << 9;
  spans_two_cus = bit(rsrc1, 29);

  uint32_t input_sgprs = 0;
  for (uint32_t input = 0; input < has_input.size(); ++input) {
    has_input[input] = bit(properties, input);
    if (has_input[input]) input_sgprs += kUserInputSgprs[input];
  }
  has_scratch = bit(rsrc2, 0);
  user_sgprs = field(rsrc2, 1, 5);
  for (uint32_t axis = 0; axis < 3; ++axis) has_workgroup_id[axis] = bit(rsrc2, 7 + axis);
  has_workgroup_info = bit(rsrc2, 10);
  local_id_axes = field(rsrc2, 11, 2) + 1;

  const auto require = [](bool holds, std::string_view problem) {
    if (!holds) fail("the kernel descriptor {}", problem);
  };
  require(bit(properties, 10) != gpu.is_wave64(), "is for the other wave size");
  require(input_sgprs <= user_sgprs, "enables more user SGPRs than it counts");
  require(all_vgprs() <= kVgprCount, "asks for more than 256 VGPRs");
  require(shared_vgprs == 0 || gpu.is_wave64(), "asks for shared VGPRs in wave32");
  require(scratch_bytes <= kMaxScratchBytes, "asks for more than 256 KiB of scratch for each lane");
  require(local_id_axes <= 3, "asks for four axes of local ids");
  require(!bit(rsrc1, 26), "sets FP16_OVFL, which is not modelled");
}

}  // namespace lanewise::rdna::sim
