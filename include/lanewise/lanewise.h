// This is the header of Lanewise's C++20 library, which runs compute shaders and translates Wii U shaders. See
// docs/library.md.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace lanewise {

// This is thrown when a shader, an option or a buffer is wrong. The message names the place and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Says how to compile a ComputeShader. A subgroup size of 0 is taken from the environment variable
// LANEWISE_SUBGROUP_SIZE, and an empty target from LANEWISE_TARGET. If the variable is not set, the default is used.
struct ComputeOptions {
  uint32_t subgroup_size = 0;
  std::string target{};
  std::string entry_point{};
  std::map<uint32_t, uint64_t> specializations{};  // This maps a constant's id to the bits of its value.
  std::vector<std::string> definitions{};          // Each macro is written as NAME or NAME=VALUE.
  std::vector<std::filesystem::path> include_directories{};
};

struct BufferBinding {
  uint32_t set = 0;
  uint32_t binding = 0;
  std::span<std::byte> bytes;
};

struct RunResult {
  std::string printed;  // This is what the shader wrote with debugPrintfEXT.
  // These describe the accesses that were out of bounds and so were skipped, and any bugs that the sanitizer found.
  std::vector<std::string> findings;
};

// Holds a compiled compute shader. Each of its resources must be one buffer, not an image or an array of descriptors.
// Several threads may run it at once.
class ComputeShader {
 public:
  // Reads and compiles a shader. SPIR-V is recognised by its contents or by the extension .spv. The extensions .hlsl,
  // .slang, .spvasm and .lw (Lanewise's IR) choose those languages, and an unknown extension means GLSL. OpenCL C, and
  // languages that Lanewise cannot read such as .wgsl, are refused.
  explicit ComputeShader(const std::filesystem::path& file, const ComputeOptions& options = {});
  // Compiles a shader that is already in memory. `name` appears in messages, and its extension gives the language.
  ComputeShader(const std::filesystem::path& name, std::string_view contents, const ComputeOptions& options = {});

  std::array<uint32_t, 3> workgroup_size() const;
  uint32_t subgroup_size() const;

  // Runs the shader in place on the buffers' memory, and returns when every workgroup has finished.
  RunResult run(std::array<uint32_t, 3> workgroups, const std::vector<BufferBinding>& buffers,
                std::span<const std::byte> push_constants = {}) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

enum class LatteStage : uint8_t { vertex, pixel };

// Translates a Wii U shader to SPIR-V for Vulkan 1.1. `file` holds a .gsh file or a bare program, and `index` chooses
// among its programs of that stage.
std::vector<uint32_t> translate_latte(std::span<const std::byte> file, LatteStage stage, uint32_t index = 0);

}  // namespace lanewise
#pragma GCC visibility pop
