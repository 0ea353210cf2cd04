// Defines an OpenCL program object.
#pragma once

#include "driver/opencl/device/context.h"
#include "driver/opencl/program/executable.h"

namespace lanewise::opencl {

struct Program : Object<Program, cl_program, CL_INVALID_PROGRAM> {
  // Says how the program was created.
  enum class Origin : uint8_t { source, il, binary, link };

  // Holds the result of the last build, compilation or link.
  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::optional<std::string> options;
    std::string log;
    Binary binary;
    Ref<Executable> executable;  // Each kernel shares ownership of the executable.
  };

  Ref<Context> context;
  Origin origin = Origin::source;
  std::string source;
  // This gives the type of each specialisation constant in the SPIR-V, by its id.
  std::map<uint32_t, Type> constant_types;

  // The mutex guards the two members after it.
  std::mutex mutex;
  Binary::Unit il;
  Build build;

  static Ref<Program> create(cl_context context, Origin origin);
  // Returns the last build's executable. It fails if the program has not been built or linked successfully.
  Ref<Executable> executable();
};

}  // namespace lanewise::opencl
