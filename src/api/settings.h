#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "backend/cpu/isa.h"
#include "backend/rdna/isa/gpu.h"
#include "engine/kernel.h"
#include "passes/pipeline.h"

namespace lanewise {

class CodeCache;
struct KernelInfo;

enum class Engine : uint8_t { cpu, interp, gfx1010, gfx1030, gfx1100 };
inline constexpr std::array<std::string_view, 5> kEngineNames = {"cpu", "interp", "gfx1010", "gfx1030", "gfx1100"};

std::optional<rdna::Chip> chip_of(Engine engine);

// What the LANEWISE_* variables say. The drivers and the command line share them.
struct Settings {
  std::optional<uint32_t> subgroup_size;
  Engine engine = Engine::cpu;
  cpu::Isa isa = cpu::Isa::sse42;
  uint32_t threads = 1;
  bool poses_as_gpu = false;
  std::filesystem::path cache_folder;  // empty for none

  bool stress_registers = false;

  // What the device offers.
  uint32_t min_subgroup_size() const;
  uint32_t max_subgroup_size() const;
  // Fails if the engine lacks the chosen size.
  void check() const;

  // Fails on a bad value.
  static Settings from_environment();
};

// `origin` names the variable or option, for the message if the text is wrong.
uint32_t parse_subgroup_size(std::string_view text, std::string_view origin);
Engine parse_engine(std::string_view text, std::string_view origin);
bool is_subgroup_size(uint32_t size);
// Fails if the kernel requires one that the device does not offer.
uint32_t subgroup_size_for(const KernelInfo& kernel, const Settings& settings);

// `cache` is tried before the one on disk.
std::unique_ptr<Kernel> make_kernel(Module module, const Settings& settings, const Target& target,
                                    const PassOptions& options = {}, CodeCache* cache = nullptr);

}  // namespace lanewise
