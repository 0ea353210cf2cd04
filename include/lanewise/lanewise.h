// Lanewise's C++20 library: runs compute shaders, and translates Wii U shaders. See docs/library.md.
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

// A shader, an option or a buffer is wrong. The message names the place and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What is left empty comes from the drivers' LANEWISE_* variables, or has their default.
struct ComputeOptions {
  uint32_t subgroup_size = 0;
  std::string target{};
  std::string entry_point{};
  std::map<uint32_t, uint64_t> specializations{};  // the bits of each constant, by id
  std::vector<std::string> definitions{};          // NAME or NAME=VALUE
  std::vector<std::filesystem::path> include_directories{};
};

struct BufferBinding {
  uint32_t set = 0;
  uint32_t binding = 0;
  std::span<std::byte> bytes;
};

struct RunResult {
  std::string printed;                // by debugPrintfEXT
  std::vector<std::string> findings;  // accesses out of bounds, which were skipped, and what the sanitizer saw
};

// A compiled shader whose resources are single buffers. Several threads may run it at once.
class ComputeShader {
 public:
  // GLSL, or by its extension .hlsl, .slang, .spvasm or .spv.
  explicit ComputeShader(const std::filesystem::path& file, const ComputeOptions& options = {});
  // `name` gives the language as a file's would, and appears in messages.
  ComputeShader(const std::filesystem::path& name, std::string_view contents, const ComputeOptions& options = {});

  std::array<uint32_t, 3> workgroup_size() const;
  uint32_t subgroup_size() const;

  RunResult run(std::array<uint32_t, 3> workgroups, const std::vector<BufferBinding>& buffers,
                std::span<const std::byte> push_constants = {}) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

enum class LatteStage : uint8_t { vertex, pixel };

// From a .gsh file's contents, or a bare program, to SPIR-V for Vulkan 1.1. `index` counts that stage's programs.
std::vector<uint32_t> translate_latte(std::span<const std::byte> file, LatteStage stage, uint32_t index = 0);

}  // namespace lanewise
#pragma GCC visibility pop
