// Turns a place in a shader into a diagnostic, and names the shader's dispatches.
#pragma once

#include <mutex>

#include "engine/shader_context.h"
#include "tools/finding.h"

namespace lanewise::sanitizer {

// Holds what a finding needs to know about a shader. It keeps none of the shader's code, so a tool may hold on to it
// after the program has destroyed the pipeline. Any thread may use it.
class ShaderInfo {
 public:
  // The module's calls must have been inlined, so that its locations can lead to their callers.
  ShaderInfo(const Module& module, ShaderContext context);

  const ShaderContext& context() const { return context_; }
  bool has_lines() const { return !module_.files.empty(); }
  const Interface& interface() const { return module_.interface; }

  // Makes a diagnostic with the source line and the chain of calls, or else with an excerpt of GLSL. `command` says
  // what was running, and usually comes from name_of_dispatch(). The first call for a location is slow.
  Diagnostic at(const Location& location, std::string text, std::string command = {}) const;
  // Makes a finding whose error is at(location, text, command), and that has its origin set.
  Finding finding(Bug bug, const Location& location, std::string text, std::string command = {}) const;
  // Returns the value for Finding::origin.
  std::string origin_of(const Place& place) const;

  // Returns words such as "entry point 'main' of pipeline 'blur'", or "kernel 'add'".
  std::string name() const;
  // Returns words such as "dispatch 3, 8 x 8 workgroups of 64, entry point 'main' of pipeline 'blur'".
  std::string name_of_dispatch(uint64_t number, const std::array<uint32_t, 3>& workgroup_count) const;

 private:
  Diagnostic describe(const Location& location) const;

  Module module_;  // This has no functions and no variables.
  ShaderContext context_;
  mutable std::mutex mutex_;
  mutable std::map<std::array<uint32_t, 4>, Diagnostic> described_;  // by the fields of the location
  mutable std::map<std::string, std::string> origins_;               // by file, or under "" if there is no line
  mutable std::map<uint32_t, std::vector<std::string>> excerpts_;    // by byte offset
};

}  // namespace lanewise::sanitizer
