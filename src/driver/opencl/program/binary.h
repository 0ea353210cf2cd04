#pragma once

#include <map>

#include "driver/opencl/common.h"
#include "ir/type.h"

namespace lanewise::opencl {

// What compiling gives and linking joins. It holds no machine code, so it suits every engine and later release.
struct Binary {
  struct Unit {
    std::vector<std::byte> spirv;
    std::map<uint32_t, Bits> constants;  // the specialisation constants that were set, by id
  };

  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::vector<Unit> units;

  // Programs store this form; docs/opencl.md gives it. It is empty if there is no binary.
  std::vector<std::byte> to_bytes() const;
  static Binary from_bytes(std::span<const std::byte> bytes);
};

}  // namespace lanewise::opencl
