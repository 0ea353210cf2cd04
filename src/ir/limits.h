// Input beyond these limits is refused. docs/shaders.md lists them for users.
#pragma once

#include <cstdint>

namespace lanewise {

inline constexpr uint32_t kMinSubgroupSize = 4;
inline constexpr uint32_t kMaxSubgroupSize = 128;
inline constexpr uint32_t kDefaultSubgroupSize = 32;

inline constexpr uint32_t kMaxInvocations = 1024;
inline constexpr uint32_t kMaxWorkgroupsPerAxis = (1U << 31) - 1;
inline constexpr uint32_t kMaxSharedBytes = 64 << 10;
inline constexpr uint32_t kMaxPrivateBytes = 256 << 10;  // for each invocation
inline constexpr uint32_t kMaxConstantBytes = 16 << 20;  // of all an entry point's constant variables together
inline constexpr uint32_t kMaxPushConstantBytes = 256;
inline constexpr uint32_t kMaxArgumentBytes = 4096;  // the push constants of an OpenCL kernel
inline constexpr uint32_t kMaxAlignment = 4096;      // of a variable
inline constexpr uint32_t kMaxBufferBytes = 1U << 31;
inline constexpr uint32_t kMaxDescriptorsPerBinding = 1 << 20;

inline constexpr uint32_t kMaxAccessValues = 4;  // in one load or store
inline constexpr uint32_t kMaxNesting = 512;     // the depth of constructs, which passes recurse over
inline constexpr uint32_t kMaxCallDepth = 64;
inline constexpr uint32_t kMaxInstructions = 2'000'000;  // in one function, after inlining
inline constexpr uint32_t kMaxOperands = 32'000'000;     // of all those instructions together

}  // namespace lanewise
