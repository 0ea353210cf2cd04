// What the user has chosen, through the LANEWISE_* variables or the options that stand for them. The drivers, the
// command and the library all share these settings.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "engine/engine.h"
#include "runtime/sanitizer_options.h"
#include "target/cpu/isa.h"

namespace lanewise {

struct KernelInfo;

// A setting as the user wrote it.
struct SettingText {
  std::string_view text;    // empty if it was not given
  std::string_view origin;  // names the variable or option, for the message if the text is wrong
};

// Holds the settings that were given as options, which take precedence over LANEWISE_TARGET and LANEWISE_SUBGROUP_SIZE.
struct Overrides {
  SettingText target;
  SettingText subgroup_size;
};

// Holds the user's choices of how to compile and run shaders, which the drivers and the command line share.
struct Settings {
  std::shared_ptr<const Engine> engine;
  std::optional<uint32_t> subgroup_size;
  uint32_t threads = 1;
  bool poses_as_gpu = false;
  bool poses_as_conformant_to_wgpu = false;
  std::filesystem::path sign_of_no_use;  // an empty folder that `exec` has made, and that note_use() removes
  std::filesystem::path cache_folder;    // empty for none
  std::optional<sanitizer::Options> sanitizer;

  bool stress_registers = false;
  bool stress_lanes = false;
  std::vector<std::string> skipped_passes;

  // Returns what the device offers. That is what the engine offers, with only the chosen subgroup size if there is one.
  Capabilities capabilities() const;
  uint32_t min_subgroup_size() const { return capabilities().min_subgroup_size; }
  uint32_t max_subgroup_size() const { return capabilities().max_subgroup_size; }
  uint32_t default_subgroup_size() const { return subgroup_size.value_or(kDefaultSubgroupSize); }
  bool offers_subgroup_size(uint32_t size) const;
  // Returns the request with these settings' cache folder, stress switches and skipped passes added to it.
  CompileRequest complete(CompileRequest request) const;

  // Reads the LANEWISE_* variables, and fails on a bad value. It does not wrap the engine in tools such as the
  // sanitizer, so code that runs shaders must call load_settings() in tools/load_settings.h instead.
  static Settings from_environment(const Overrides& overrides = {});
};

uint32_t parse_subgroup_size(std::string_view text, std::string_view origin);
std::shared_ptr<const Engine> parse_engine(std::string_view text, std::string_view origin, cpu::Isa isa = {});
// Reads a finite number that is not negative.
double parse_amount(std::string_view text, std::string_view origin);
bool is_subgroup_size(uint32_t size);
// Returns a text such as "8, 16 or 32".
std::string list_subgroup_sizes(const Capabilities& capabilities);
// Returns the subgroup size that the kernel requires, or else the default. It fails if the device does not offer that
// size.
uint32_t subgroup_size_for(const KernelInfo& kernel, const Settings& settings);

// Removes the folder Settings::sign_of_no_use, which tells `lanewise exec` that the program it started has used
// Lanewise.
void note_use(const Settings& settings);

// Compiles a compute shader with the chosen engine.
std::unique_ptr<Kernel> make_kernel(Module module, const Settings& settings, CompileRequest request);

}  // namespace lanewise
