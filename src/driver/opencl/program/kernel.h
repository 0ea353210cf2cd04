// Defines an OpenCL kernel object: an entry point of a program, together with the arguments that were set for it.
#pragma once

#include "driver/opencl/program/program.h"
#include "driver/opencl/resources/images.h"

namespace lanewise::opencl {

struct Kernel : Object<Kernel, cl_kernel, CL_INVALID_KERNEL> {
  // Holds what clSetKernelArg gave. An argument that is passed by value has its bytes in `push_constants` instead.
  struct Argument {
    bool is_set = false;
    std::optional<std::weak_ptr<Memory>> memory;  // OpenCL forbids a kernel to keep its arguments alive.
    SamplerState sampler;
    size_t local_size = 0;
  };

  Ref<Program> program;
  Ref<Executable> executable;
  const Executable::Entry* entry = nullptr;
  std::vector<Argument> arguments;
  std::vector<std::byte> push_constants;

  // Returns the local memory that a work-group needs with the current arguments.
  size_t local_bytes() const;
};

}  // namespace lanewise::opencl
