// Lists the benchmark's kernels, each with its inputs and its native version.
#pragma once

#include <array>
#include <span>
#include <string>

#include "native.h"

namespace lanewise::bench {

using Words = std::vector<uint32_t>;

// Says what a result holds, which decides how closely it must match.
enum class Result : uint8_t { integers, floats, step_counts };

// A workload holds the inputs of kernels/NAME.comp and of opencl/NAME.cl. The first buffer takes the result.
struct Workload {
  std::string name;
  std::string purpose;  // what it stresses, for the table of results
  void (*native)(const native::Inputs&);
  Result result;
  std::array<uint32_t, 2> groups;  // the number of workgroups along x and y
  Words push;                      // the push constants
  std::vector<Words> buffers;

  bool agrees(std::span<const uint32_t> actual, std::span<const uint32_t> expected) const;
};

std::vector<Workload> workloads();

}  // namespace lanewise::bench
