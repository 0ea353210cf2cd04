#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "engine/gpu_family.h"
#include "target/cpu/isa.h"
#include "tools/options.h"

namespace lanewise {

class CodeCache;
struct KernelInfo;
namespace sanitizer {
struct ShaderContext;
}

enum class Engine : uint8_t { cpu, interp, gfx1010, gfx1030, gfx1100, tgl, dg2 };
inline constexpr auto kEngineNames =
    std::to_array<std::string_view>({"cpu", "interp", "gfx1010", "gfx1030", "gfx1100", "tgl", "dg2"});
constexpr std::string_view name_of(Engine engine) { return kEngineNames[static_cast<size_t>(engine)]; }

std::optional<GpuChip> chip_of(Engine engine);

// What the LANEWISE_* variables say. The drivers and the command line share them.
struct Settings {
  std::optional<uint32_t> subgroup_size;
  Engine engine = Engine::cpu;
  cpu::Isa isa = cpu::Isa::sse42;
  uint32_t threads = 1;
  bool poses_as_gpu = false;
  bool poses_as_conformant_to_wgpu = false;
  std::filesystem::path sign_of_no_use;  // an empty folder that `exec` has made
  std::filesystem::path cache_folder;    // empty for none
  std::optional<sanitizer::Options> sanitizer;

  bool stress_registers = false;
  bool stress_lanes = false;
  std::vector<std::string> skipped_steps;

  // What the device offers: the engine's, with the chosen subgroup size alone if there is one.
  Capabilities capabilities() const;
  uint32_t min_subgroup_size() const { return capabilities().min_subgroup_size; }
  uint32_t max_subgroup_size() const { return capabilities().max_subgroup_size; }
  uint32_t default_subgroup_size() const { return subgroup_size.value_or(kDefaultSubgroupSize); }
  bool offers_subgroup_size(uint32_t size) const;
  PassOptions added_to(PassOptions options) const;
  // Fails if the engine lacks the chosen size.
  void check() const;

  // Fails on a bad value.
  static Settings from_environment();
};

// `origin` names the variable or option, for the message if the text is wrong.
uint32_t parse_subgroup_size(std::string_view text, std::string_view origin);
Engine parse_engine(std::string_view text, std::string_view origin);
// A finite number that is not negative.
double parse_amount(std::string_view text, std::string_view origin);
bool is_subgroup_size(uint32_t size);
// "8, 16 or 32"
std::string list_subgroup_sizes(const Capabilities& capabilities);
// Fails unless it names a pass, or one of these steps of some family.
void check_step_name(std::string_view name, std::span<const std::string_view> GpuFamily::* steps);
// Fails if the kernel requires one that the device does not offer.
uint32_t subgroup_size_for(const KernelInfo& kernel, const Settings& settings);

// Tells `exec` that its program has chosen Lanewise.
void note_use(const Settings& settings);

// `cache` is tried before the one on disk.
std::unique_ptr<Kernel> make_kernel(Module module, const Settings& settings, const Target& target,
                                    const PassOptions& options = {}, CodeCache* cache = nullptr);
// The same, but under the sanitizer if the settings ask for it.
std::unique_ptr<Kernel> make_users_kernel(Module module, const Settings& settings, const Target& target,
                                          const sanitizer::ShaderContext& context, const PassOptions& options = {},
                                          CodeCache* cache = nullptr);

}  // namespace lanewise
