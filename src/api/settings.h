#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "backend/cpu/isa.h"
#include "engine/kernel.h"
#include "passes/pipeline.h"

namespace lanewise {

class CodeCache;
struct KernelInfo;

enum class Engine : uint8_t { cpu, interp };

// What the LANEWISE_* variables say. The drivers and the command line share them.
struct Settings {
  std::optional<uint32_t> subgroup_size;
  Engine engine = Engine::cpu;
  cpu::Isa isa = cpu::Isa::sse42;
  uint32_t threads = 1;
  bool poses_as_gpu = false;
  std::filesystem::path cache_folder;  // empty for none

  // Fails on a bad value.
  static Settings from_environment();
};

// `origin` names the variable or option, for the message if the text is wrong.
uint32_t parse_subgroup_size(std::string_view text, std::string_view origin);
Engine parse_engine(std::string_view text, std::string_view origin);
bool is_subgroup_size(uint32_t size);
// Fails if the kernel requires another than the one that the user has chosen.
uint32_t subgroup_size_for(const KernelInfo& kernel, std::optional<uint32_t> chosen);

// `cache` is tried before the one on disk.
std::unique_ptr<Kernel> make_kernel(Module module, const Settings& settings, const Target& target,
                                    const PassOptions& options = {}, CodeCache* cache = nullptr);

}  // namespace lanewise
