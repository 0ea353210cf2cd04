// Turns the SPIR-V of a linked program into kernels.
#pragma once

#include <deque>

#include "driver/opencl/program/binary.h"
#include "runtime/variants.h"
#include "spirv/read/reader.h"

namespace lanewise::opencl {

inline constexpr std::string_view kProgramName = "<program>";  // Messages use this in place of a file name.

// A linked program. Its kernels become machine code when they are launched, once for each spirv::KernelShape, which
// holds such things as the work-group size.
class Executable {
 public:
  // Describes one kernel of the built program, with the facts that are known once it has been compiled.
  struct Entry : KernelInfo {
    uint32_t subgroup_size = 0;
    uint32_t local_bytes = 0;  // This does not count the local memory that arguments point to.
    uint32_t private_bytes = 0;
    bool asks_about_workgroup = false;
    bool cooperates = false;  // Work-items cooperate if they use local memory, barriers or subgroups.
    // It has an atomic or volatile access, by which one work-group could wait for another.
    bool may_wait = false;
  };

  // Links the binary's modules and checks each kernel. If that throws, the caller puts the message in the build log.
  Executable(const Binary& binary, const std::string& source);

  std::span<const Entry> entries() const { return entries_; }
  // The last parameter is the Target's field of that name.
  std::shared_ptr<Variants> variants_for(const Entry& entry, const spirv::KernelShape& shape,
                                         uint32_t merged_invocations);

 private:
  Entry examine(const KernelInfo& kernel);

  const Binary::Unit* being_read_ = nullptr;
  spirv::Program program_;
  ShaderContext context_;
  std::vector<Entry> entries_;
  std::mutex mutex_;  // The mutex guards `program_`.
  std::deque<VariantCache<std::pair<spirv::KernelShape, uint32_t>, Variants>>
      by_shape_;  // Each entry has its own cache.
};

}  // namespace lanewise::opencl
