#pragma once

#include "driver/opencl/program/binary.h"
#include "runtime/variants.h"
#include "spirv/read/reader.h"

namespace lanewise::opencl {

inline constexpr std::string_view kProgramName = "<program>";  // for messages

// A linked program. Its kernels become machine code when they are launched, once for each shape.
class Executable {
 public:
  struct Entry : KernelInfo {
    uint32_t subgroup_size = 0;
    uint32_t local_bytes = 0;  // without its arguments'
    uint32_t private_bytes = 0;
    bool asks_about_workgroup = false;
    bool cooperates = false;  // through local memory, barriers or subgroups
  };

  // Fails with the message for the build log.
  Executable(const Binary& binary, const std::string& source);

  std::span<const Entry> entries() const { return entries_; }
  std::shared_ptr<Variants> variants_for(const Entry& entry, const spirv::KernelShape& shape);

  // Whether it polls memory. Lanes of one subgroup cannot wait for each other, but work-groups can.
  bool may_wait(const Entry& entry);

 private:
  struct Compiled {
    std::map<spirv::KernelShape, std::shared_ptr<Variants>> by_shape;
    std::optional<bool> may_wait;
  };

  Entry examine(const KernelInfo& kernel);

  const Binary::Unit* being_read_ = nullptr;
  spirv::Program program_;
  sanitizer::ShaderContext context_;
  std::vector<Entry> entries_;
  std::mutex mutex_;
  std::vector<Compiled> compiled_;  // by entry
};

}  // namespace lanewise::opencl
