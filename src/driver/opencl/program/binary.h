// Defines the program binary, which programs may store and load again with a later release.
#pragma once

#include <map>

#include "driver/opencl/common.h"
#include "ir/type.h"

namespace lanewise::opencl {

// A binary is the result of compiling or linking. It holds SPIR-V and no machine code, so it suits every target.
struct Binary {
  // A unit is one separately compiled module.
  struct Unit {
    std::vector<std::byte> spirv;
    std::map<uint32_t, Bits> constants;  // These are the specialisation constants that were set, by their ids.
  };

  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::vector<Unit> units;

  // docs/opencl.md describes the format. The result is empty if the type is CL_PROGRAM_BINARY_TYPE_NONE.
  std::vector<std::byte> to_bytes() const;
  static Binary from_bytes(std::span<const std::byte> bytes);
};

}  // namespace lanewise::opencl
