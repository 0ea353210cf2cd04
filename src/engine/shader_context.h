// What a driver knows about a shader beyond its module. Only the sanitizer reads it.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "spirv/read/sources.h"

namespace lanewise {

// Says which stray accesses through a descriptor are defined by the device's enabled features. The sanitizer reports
// those as warnings, not as errors.
struct Robustness {
  bool defines_overruns = false;
  bool defines_missing_levels = false;
  bool defines_null = false;
};

// Holds the name that a program gave an object for debugging. A pipeline is named only after it has been compiled, so
// it shares this with its shaders.
class DebugName {
 public:
  void set(std::string name) {
    const std::scoped_lock lock(mutex_);
    name_ = std::move(name);
  }
  std::string get() const {
    const std::scoped_lock lock(mutex_);
    return name_;
  }

 private:
  mutable std::mutex mutex_;
  std::string name_;
};

// Holds what the checking tools need to know about a shader beyond its IR, such as its source text.
struct ShaderContext {
  Sources sources;
  std::string code_hash;               // of the SPIR-V, if several modules may have one name
  std::vector<Robustness> robustness;  // by resource; empty if there is none
  // This is set if the kernel is a stage of a draw, which runs it many times.
  bool is_drawn = false;
  // These two are null unless the shader came from a Vulkan program.
  std::shared_ptr<const DebugName> module_name;
  std::shared_ptr<const DebugName> pipeline_name;
  std::string specialization;  // This lists the constants that the program set, as in "0=64, 3=1".
};

}  // namespace lanewise
