#pragma once

#include "target/rdna/simulator/simulator.h"

namespace lanewise::rdna::sim {

// The inputs are listed in the order of their SGPRs, which is also the order of their bits in the kernel descriptor.
enum class UserInput : uint8_t {
  scratch_buffer,
  dispatch_packet,
  queue,
  arguments,
  dispatch_id,
  flat_scratch,
  scratch_size,
};
inline constexpr std::array<uint32_t, 7> kUserInputSgprs = {4, 2, 2, 2, 2, 2, 1};

// An AMDHSA kernel descriptor. The simulator parses the bytes itself, so that it also checks the code that writes them.
struct Descriptor {
  Descriptor(Simulator::DescriptorBytes bytes, const Gpu& gpu);

  uint32_t all_vgprs() const { return vgprs + shared_vgprs; }

  uint32_t lds_bytes;
  uint32_t scratch_bytes;  // for each lane
  uint32_t argument_bytes;
  uint32_t vgprs;
  uint32_t shared_vgprs;
  uint32_t mode;       // the MODE register's initial value
  bool spans_two_cus;  // WGP mode, in which a workgroup's waves need not share a cache

  std::array<bool, kUserInputSgprs.size()> has_input{};
  uint32_t user_sgprs;
  std::array<bool, 3> has_workgroup_id{};
  bool has_workgroup_info;
  bool has_scratch;
  uint32_t local_id_axes;
};

}  // namespace lanewise::rdna::sim
