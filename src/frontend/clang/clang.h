// Turns OpenCL C into Kernel SPIR-V. clang runs as a process of its own, so a crash there is only a failed build.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ir/capabilities.h"

namespace lanewise::clang {

// What kernels may use.
std::vector<std::string_view> extensions(const Capabilities& capabilities);
std::vector<std::string_view> features(const Capabilities& capabilities);
// The arguments that make clang offer exactly those, in every version of the language.
std::vector<std::string> extension_arguments(const Capabilities& capabilities);

struct Options {
  std::vector<std::string> arguments;  // for clang
  bool may_contract = false;           // across statements

  // As clBuildProgram takes them. Fails on one that OpenCL does not define.
  static Options parse(std::string_view text);
};

struct Source {
  std::string name;  // for messages
  std::string_view text;
  std::map<std::string, std::string> headers;  // by the names that include them
};

struct Compiled {
  std::vector<uint32_t> words;  // empty if it failed
  std::string log;
};

Compiled compile(const Source& source, const Options& options, const Capabilities& capabilities = {});

}  // namespace lanewise::clang
