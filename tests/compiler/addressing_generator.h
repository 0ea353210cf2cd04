// Generates random programs that test how addresses are computed.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::test {

// Holds a program of awkward indices, in GLSL and in OpenCL C, with the results that plain C++ gives for it. Every
// access of an active invocation is within bounds. Parts of an index may be negative, and an inactive invocation's may
// be anything.
//
// Binding 0 takes the results and starts as zeros. Bindings 1 and 2 both hold `input`. The push constants, or the
// kernel's last argument, are `table` and then the address of another copy of `input`.
struct AddressingProgram {
  std::string glsl;
  std::string opencl_c;
  std::array<uint32_t, 3> workgroup_size{};
  std::array<uint32_t, 3> workgroups{};
  std::vector<uint32_t> table;
  std::vector<uint32_t> input;
  std::vector<uint32_t> results;
};

AddressingProgram random_addressing_program(uint32_t seed);

}  // namespace lanewise::test
