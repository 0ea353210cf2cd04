#pragma once

#include "api/variants.h"
#include "driver/opencl/binary.h"
#include "frontend/spirv/reader.h"

namespace lanewise::opencl {

inline constexpr std::string_view kProgramName = "<program>";  // for messages

// A linked program. Its kernels become machine code when they are launched, once for each shape.
class Executable {
 public:
  struct Entry : KernelInfo {
    uint32_t subgroup_size = 0;
    uint32_t local_bytes = 0;  // without its arguments'
    uint32_t private_bytes = 0;
    bool observes_workgroup = false;  // otherwise it cannot tell how its work-items are grouped
  };

  // Fails with the message for the build log.
  explicit Executable(const Binary& binary);

  std::span<const Entry> entries() const { return entries_; }
  std::shared_ptr<Variants> variants_for(const Entry& entry, const spirv::KernelShape& shape);

 private:
  Entry examine(const KernelInfo& kernel);

  const Binary::Unit* being_read_ = nullptr;
  spirv::Program program_;
  std::vector<Entry> entries_;
  std::mutex mutex_;
  std::vector<std::map<spirv::KernelShape, std::shared_ptr<Variants>>> compiled_;  // by entry
};

}  // namespace lanewise::opencl
