#pragma once

#include <array>
#include <span>
#include <string>

#include "native.h"

namespace lanewise::bench {

using Words = std::vector<uint32_t>;

enum class Result : uint8_t { integers, floats, step_counts };

// The inputs of kernels/NAME.comp. Binding 0 is its result.
struct Workload {
  std::string name;
  void (*native)(const native::Inputs&);
  Result result;
  std::array<uint32_t, 2> groups;
  Words push;
  std::vector<Words> buffers;

  bool agrees(std::span<const uint32_t> actual, std::span<const uint32_t> expected) const;
};

std::vector<Workload> workloads();

}  // namespace lanewise::bench
