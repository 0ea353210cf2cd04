// Counts what each line of a shader does.
#pragma once

#include <map>

#include "abi/arguments.h"
#include "spirv/read/sources.h"

namespace lanewise::sanitizer {

// How a subgroup's lanes address memory.
enum class Pattern : uint8_t { uniform, contiguous, scattered };
inline constexpr auto kPatternNames = std::to_array<std::string_view>({"uniform", "contiguous", "scattered"});

struct LineProfile {
  uint64_t executions = 0;  // by subgroups
  double active_share = 0;
  // By access, such as "read data": its executions with each Pattern.
  std::map<std::string, std::array<uint64_t, kPatternNames.size()>> accesses;
};

// By file, and then by line.
using Lines = std::map<std::string, std::map<uint32_t, LineProfile>>;

class Profiler {
 public:
  // The module gets one more resource, and adds to it.
  Profiler(Module& module, uint32_t subgroup_size);

  const Descriptor* counters() const { return &descriptor_; }
  Lines lines() const;

 private:
  class Counting;
  struct Point {
    std::string file;
    uint32_t line;
    std::string access;  // empty for the start of some of the line's code
  };

  std::vector<Point> points_;
  std::vector<std::array<uint64_t, kPatternNames.size()>> counts_;
  Descriptor descriptor_;
  uint32_t lanes_;
};

}  // namespace lanewise::sanitizer
