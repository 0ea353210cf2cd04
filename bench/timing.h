// Describes a driver that is being compared and what is measured on it, and times commands on a Vulkan driver.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>

#include "host/host.h"
#include "stopwatch.h"

namespace lanewise::bench {

using host::Words;

// A driver is one column of the results: a Vulkan or OpenCL implementation, with the settings to run it under.
struct Driver {
  // Reads an argument of the form NAME=MANIFEST[@SIZE].
  explicit Driver(const std::string& text);

  bool is_opencl() const { return manifest.ends_with(".icd"); }
  // Makes a Vulkan device. A driver reads its variables when an instance is made, so they are set only meanwhile.
  std::unique_ptr<host::Session> open() const;

  std::string name;
  std::string manifest;
  uint32_t subgroup_size = 0;  // 0 leaves the size to the driver
  std::map<std::string, std::string> variables;
};

struct Times {
  double milliseconds = 0;          // for the best run
  double compile_milliseconds = 0;  // for compiling and the first run, less the best run
  double cached_milliseconds = 0;   // to make the pipeline again from a VkPipelineCache; 0 if that was not measured
};

struct Measurement {
  Times times;
  Words result;
};

// `prepare` compiles a kernel and makes it ready to run, and `run` runs it to its end. The first run counts towards
// the compile time, because a driver may leave compiling until then.
Times time_kernel(unsigned runs, const std::function<void()>& prepare, const std::function<void()>& run);
// Does the same in Vulkan, where `prepare` makes the pipeline and records the commands that use it.
Times time_commands(host::Session& session, unsigned runs, const std::function<VkCommandBuffer()>& prepare);
// Compiles GLSL to SPIR-V. The path is within bench/, and its extension gives the stage.
Words compile_shader(const std::string& path);

}  // namespace lanewise::bench
