// The profiler counts how often each line of a shader runs, how many lanes are active, and how they access memory.
#pragma once

#include <map>

#include "abi/arguments.h"
#include "spirv/read/sources.h"

namespace lanewise::profiler {

// Describes the addresses that a subgroup's lanes use in one access: all equal, consecutive, or neither.
enum class Pattern : uint8_t { uniform, contiguous, scattered };
inline constexpr auto kPatternNames = std::to_array<std::string_view>({"uniform", "contiguous", "scattered"});

// Holds what the profiler counted for one line of source.
struct LineProfile {
  uint64_t executions = 0;  // A subgroup counts once, however many of its lanes are active.
  double active_share = 0;
  // For each access, such as "read data", this counts the executions that had each Pattern.
  std::map<std::string, std::array<uint64_t, kPatternNames.size()>> accesses;
};

// Holds the profile of every line, indexed by file name and then by line number.
using SourceProfile = std::map<std::string, std::map<uint32_t, LineProfile>>;

class Profiler {
 public:
  // Instruments the module. It gains a last resource for its counts, to which the caller must bind counters().
  Profiler(Module& module, uint32_t subgroup_size);

  const Descriptor* counters() const { return &descriptor_; }
  SourceProfile lines() const;

 private:
  class Counting;
  // A point is a place in the shader that has counters of its own.
  struct Point {
    std::string file;
    uint32_t line;
    // This names the memory access, and is empty if the point counts executions of the line instead.
    std::string access;
  };

  std::vector<Point> points_;
  std::vector<std::array<uint64_t, kPatternNames.size()>> counts_;
  Descriptor descriptor_;
  uint32_t lanes_;
};

}  // namespace lanewise::profiler
