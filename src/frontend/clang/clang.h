// Turns OpenCL C into Kernel SPIR-V. clang runs as a process of its own, so a crash there is only a failed build.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ir/capabilities.h"

namespace lanewise::clang {

// These list the OpenCL extensions, and the optional features of OpenCL C 3.0, that kernels may use on a device.
std::vector<std::string_view> extensions(const Capabilities& capabilities);
std::vector<std::string_view> features(const Capabilities& capabilities);
// Returns the arguments that make clang offer exactly the device's extensions and features, in every version of OpenCL
// C.
std::vector<std::string> extension_arguments(const Capabilities& capabilities);

// Holds a program's build options.
struct Options {
  std::vector<std::string> arguments;  // for clang
  bool may_contract = false;           // a product may be fused with a sum in another statement

  // Parses the options as clBuildProgram takes them. Fails on an option that OpenCL does not define.
  static Options parse(std::string_view text);
};

// Holds an OpenCL C program to compile, with any headers that are given in memory.
struct Source {
  std::string name;  // for messages
  std::string_view text;
  std::map<std::string, std::string> headers;  // the text for each name that an #include may use
};

// Holds the result of compiling OpenCL C, with the compiler's messages.
struct Compiled {
  std::vector<uint32_t> words;  // the SPIR-V module, or empty if the build failed
  std::string log;
};

Compiled compile(const Source& source, const Options& options, const Capabilities& capabilities = {});

}  // namespace lanewise::clang
