// This back end writes the IR as SPIR-V for Vulkan 1.1, and can turn that into GLSL.
#pragma once

#include "ir/shader.h"
#include "passes/pipeline.h"

namespace lanewise::to_spirv {

// Says who will read the output. For people, `min` and `max` are GLSL's, which leave a NaN to the driver, and some
// expressions are written as their authors would have written them. Such a module is only for SPIRV-Cross to read.
enum class Audience : uint8_t { driver, people };

// Holds the SPIR-V module that was written for a shader.
struct Compiled {
  std::vector<uint32_t> words;
  uint32_t instructions = 0;  // in its functions
};

Compiled compile(Shader& shader, Audience audience, const PassOptions& options = {});

// Converts a module to Vulkan's GLSL 4.50. A large module must be converted on a thread with a worker's stack.
std::string glsl_of(std::span<const uint32_t> words, const std::string& name);

}  // namespace lanewise::to_spirv
