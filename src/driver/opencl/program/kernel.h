#pragma once

#include "driver/opencl/program/program.h"
#include "driver/opencl/resources/images.h"

namespace lanewise::opencl {

struct Kernel : Object<Kernel, cl_kernel, CL_INVALID_KERNEL> {
  // What clSetKernelArg gave. A value's bytes are among the push constants.
  struct Argument {
    bool is_set = false;
    std::optional<std::weak_ptr<Memory>> memory;  // the API forbids a kernel to keep it alive
    SamplerState sampler;
    size_t local_size = 0;
  };

  Ref<Program> program;
  Ref<Executable> executable;
  const Executable::Entry* entry = nullptr;
  std::vector<Argument> arguments;
  std::vector<std::byte> push_constants;

  // With the arguments as they are now.
  size_t local_bytes() const;
};

}  // namespace lanewise::opencl
