// Compiles shaders for the tests, and runs them on every target.
#pragma once

#include <gtest/gtest.h>

#include <cstring>

#include "frontend/load.h"
#include "runtime/settings.h"
#include "support/error.h"

namespace lanewise::test {

inline constexpr std::array<uint32_t, 6> kSubgroupSizes = {4, 8, 16, 32, 64, 128};

// A machine is one way to run a shader: a target with its settings, and a name for the messages of a failed test.
struct Machine {
  std::string name;
  Settings settings;
};

Machine machine_named(std::string_view target);
// Gives a GPU so few registers that nearly any shader spills.
Machine with_few_registers(Machine machine);
Machine interpreter();
// Returns the CPU target once for each instruction set that this processor has.
std::vector<Machine> compilers();
// Returns each simulated chip that has this subgroup size, and one more of its family with few registers.
std::vector<Machine> gpus(uint32_t subgroup_size = kDefaultSubgroupSize);
// Returns all of the above, and the CPU again with garbage in its inactive lanes and with every guess failing.
// LANEWISE_TEST_GPUS=0 leaves out the simulated chips, which take most of the time.
std::vector<Machine> machines(uint32_t subgroup_size = kDefaultSubgroupSize);
// Returns those machines that have the capabilities that the module needs.
std::vector<Machine> machines_for(const Module& module, uint32_t subgroup_size = kDefaultSubgroupSize);

using Bytes = std::vector<std::byte>;

template <class T>
Bytes bytes_of(const std::vector<T>& values) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

// Holds the inputs of one dispatch.
struct Launch {
  std::vector<Bytes> buffers;  // indexed by binding
  uint32_t subgroup_size = kDefaultSubgroupSize;
  std::array<uint32_t, 3> workgroups = {1, 1, 1};
  Bytes push_constants;
  BoundsChecks checks = BoundsChecks::none;
};

// Holds the buffers as a dispatch left them, and what it printed and reported.
struct Outcome {
  std::vector<Bytes> buffers;
  std::vector<std::string> printed;
  std::vector<std::string> findings;

  template <class T = uint32_t>
  std::vector<T> values(size_t binding = 0) const {
    std::vector<T> all(buffers[binding].size() / sizeof(T));
    std::memcpy(all.data(), buffers[binding].data(), all.size() * sizeof(T));
    return all;
  }
};

// Compiles the module, validating it after each pass, and runs it. An inaccessible page follows each buffer, so an
// overrun crashes the test.
Outcome run(const Module& module, const Machine& machine, const Launch& launch);

// Compiles GLSL, after putting the #version and #extension lines in front of it.
std::vector<uint32_t> glsl_to_spirv(const std::string& text);
Module from_spirv(std::span<const uint32_t> words, spirv::ReadOptions options = {});
Module from_glsl(const std::string& text, spirv::ReadOptions options = {});
// Compiles OpenCL C 3.0 that has one kernel, whose pointer arguments are the buffers, in order.
Module from_opencl_c(const std::string& text, const spirv::KernelShape& shape = {{64, 1, 1}},
                     const Capabilities& capabilities = {});
// Assembles SPIR-V text from declarations and the blocks of `main`. A prelude declares common types and constants, and
// an array of uint at binding 0.
Module from_assembly(const std::string& declarations, const std::string& blocks);
std::vector<uint32_t> optimized_by_spirv_tools(std::vector<uint32_t> words);

// Runs the module on every machine that can, and expects these values in the buffer at binding 0.
template <class T = uint32_t>
void expect_result(const Module& module, Launch launch, const std::vector<T>& expected) {
  if (launch.buffers.empty()) launch.buffers.emplace_back();
  launch.buffers[0].resize(expected.size() * sizeof(T));
  for (const Machine& machine : machines_for(module, launch.subgroup_size)) {
    EXPECT_EQ(run(module, machine, launch).values<T>(), expected)
        << machine.name << " at size " << launch.subgroup_size;
  }
}

template <class T = uint32_t>
std::vector<T> tabulate(uint32_t count, const std::invocable<uint32_t> auto& value) {
  std::vector<T> values(count);
  for (uint32_t i = 0; i < count; ++i) values[i] = static_cast<T>(value(i));
  return values;
}

// Returns how many programs each random test tries. LANEWISE_TEST_SEEDS sets it.
uint32_t seed_count();
Bytes random_words(uint32_t seed, uint32_t count);

// The action must fail with a message that has each of these in it.
void expect_refusal(const std::function<void()>& action, const std::vector<std::string>& parts);

}  // namespace lanewise::test
