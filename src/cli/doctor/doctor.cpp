// Implements `lanewise doctor`, which says what a program would see on this machine, and what would get in its way.

#include <fmt/ranges.h>
#include <sys/wait.h>
#include <unistd.h>

#include <system_error>

#include "cli/commands.h"
#include "cli/doctor/probes.h"
#include "runtime/driver_environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/own_files.h"
#include "support/shared_library.h"
#include "tools/load_settings.h"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

// Describes a variable that `lanewise exec` leaves alone, and that can keep a program from Lanewise or change its
// calls.
struct Obstacle {
  std::string_view variable;
  std::string_view effect;
};

constexpr auto kObstacles = std::to_array<Obstacle>({
    {"VK_INSTANCE_LAYERS", "puts layers between a program and the device"},
    {"VK_LOADER_LAYERS_ENABLE", "puts layers between a program and the device"},
    {"OPENCL_LAYERS", "puts layers between a program and the device"},
    {"LD_PRELOAD", "may replace a loader's functions"},
    {"MESA_VK_DEVICE_SELECT", "makes Mesa's layer look for that device"},
    {"OCL_ICD_DEFAULT_PLATFORM", "chooses a platform by number, and Lanewise's is 0"},
    {"PYOPENCL_CTX", "makes PyOpenCL look for that device"},
    {"GGML_VK_VISIBLE_DEVICES", "makes llama.cpp choose devices by number, and Lanewise's is 0"},
    {"WGPU_BACKEND", "chooses wgpu's API, and only Vulkan leads to Lanewise"},
    {"WGPU_BACKEND_TYPE", "chooses wgpu's API, and only Vulkan leads to Lanewise"},
    {"WGPU_ADAPTER_NAME", "makes wgpu look for that device"},
    {"WGPUPY_WGPU_ADAPTER_NAME", "makes wgpu look for that device"},
});

// Holds the smallest shader of a language whose compiler is a separate part of the installation.
struct Sample {
  std::string_view language;
  std::string_view file;
  std::string_view text;
};

constexpr auto kSamples = std::to_array<Sample>({
    {"GLSL", "sample.comp", "#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}"},
    {"HLSL, Slang", "sample.hlsl", "[numthreads(1, 1, 1)] void main() {}"},
    // This function comes from libclc.
    {"OpenCL C", "sample.cl", "kernel void sample(global float* x) { *x = lgamma(*x); }"},
});

void print_row(std::string_view subject, std::string_view text) {
  write_standard_output(fmt::format("  {:<13}{}\n", subject, text));
}

// Runs one examination in a process of its own, because a loader reads its variables only once and another vendor's
// driver may crash. Returns whether it passed, and prints the reason if it did not.
bool examine(std::string_view subject, const std::function<void()>& examination) {
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    _exit(status_of([&] {
      try {
        examination();
        return Exit::success;
      } catch (const std::runtime_error& error) {
        print_row(subject, fmt::format("PROBLEM: {}", error.what()));
        return Exit::failed;
      }
    }));
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) print_row(subject, fmt::format("PROBLEM: it crashed with signal {}", WTERMSIG(status)));
  return status == 0;
}

void show_processor() {
  const cpu::Isa host = cpu::Isa::of_host();
  std::vector<std::string_view> levels;
  for (const cpu::Level& level : cpu::kLevels) {
    if (host.includes(level.isa)) levels.push_back(level.name);
  }
  print_row("processor", fmt::format("{}", fmt::join(levels, ", ")));
}

void show_settings() {
  const Settings settings = load_settings();
  print_row("settings", fmt::format("{}; threads: {}; sanitizer: {}", settings.engine->info().description,
                                    settings.threads, settings.sanitizer ? "on" : "off"));
}

void show_cache() {
  const fs::path folder = Settings::from_environment().cache_folder;
  if (folder.empty()) {
    print_row("cache", "off, so every run compiles its shaders again");
    return;
  }
  const fs::path whole = fs::absolute(folder);
  fs::path existing = whole;
  std::error_code unreadable;
  while (!fs::exists(existing, unreadable)) existing = existing.parent_path();
  if (!fs::is_directory(existing) || access(existing.c_str(), W_OK) != 0) {
    print_row("cache", fmt::format("{} cannot be written, so every run compiles its shaders again; set LANEWISE_CACHE",
                                   whole.string()));
    return;
  }
  uintmax_t bytes = 0;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(whole, unreadable))
    bytes += file.is_regular_file() ? file.file_size() : 0;
  print_row("cache", fmt::format("{}, holding {:.1f} MB", whole.string(), static_cast<double>(bytes) / 1e6));
}

void compile_sample(const Sample& sample) {
  load_shader(sample.file, sample.text, {});
  print_row(sample.language, "compiles");
}

void show_devices(std::string_view api, const Offer& offer) {
  if (offer.devices.empty()) print_row(api, "no device");
  for (const Offer::Device& device : offer.devices) print_row(api, fmt::format("{}: {}", device.name, device.details));
}

void show_under_exec(std::string_view api, Offer (*probe)(), std::string_view loader) {
  use_lanewise_drivers();
  bool is_supplied = false;
  for (const fs::path& path : supplied_loaders()) {
    if (path.filename() != loader) continue;
    const SharedLibrary loaded(path.c_str(), api);
    is_supplied = true;
  }
  const Offer offer = probe();
  show_devices(api, offer);
  print_row("  loader", offer.loader + (is_supplied ? ", supplied because the machine has none" : ""));
  if (!offer.layers.empty()) print_row("  layers", fmt::format("{}", fmt::join(offer.layers, ", ")));
  const auto is_ours = [](const Offer::Device& device) { return device.name.starts_with("Lanewise"); };
  if (offer.devices.empty() || !is_ours(offer.devices[0])) fail("a program would not get Lanewise as its first device");
}

void show_without_exec(std::string_view api, Offer (*probe)()) {
  try {
    show_devices(api, probe());
  } catch (const InputError&) {
    print_row(api, "no loader");
  }
}

std::string effect_of(std::string_view name, std::string_view value, std::span<const EnvironmentChange> changes) {
  const auto* obstacle = std::ranges::find(kObstacles, name, &Obstacle::variable);
  if (obstacle != kObstacles.end()) return std::string(obstacle->effect);
  const auto change = std::ranges::find(changes, name, &EnvironmentChange::name);
  if (change != changes.end() && change->value != value && name != "LD_LIBRARY_PATH")
    return "matters only without `lanewise exec`";
  return name.starts_with("LANEWISE_") ? "is read by Lanewise" : "";
}

void show_variables() {
  const std::vector<EnvironmentChange> changes = driver_environment();
  bool has_shown_any = false;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    const std::string effect = effect_of(text.substr(0, equals), text.substr(equals + 1), changes);
    if (effect.empty()) continue;
    write_standard_output(fmt::format("  {} {}\n", text, effect));
    has_shown_any = true;
  }
  if (!has_shown_any) write_standard_output("  none that matters is set\n");
}

}  // namespace

Exit doctor() {
  write_standard_output(fmt::format("Lanewise " LANEWISE_VERSION " in {}\n", private_folder().string()));
  bool is_sound = examine("processor", show_processor);
  is_sound &= examine("settings", show_settings) && examine("cache", show_cache);
  for (const Sample& sample : kSamples) is_sound &= examine(sample.language, [&] { compile_sample(sample); });

  write_standard_output("\nUnder `lanewise exec`\n");
  is_sound &= examine("Vulkan", [] { show_under_exec("Vulkan", probe_vulkan, kVulkanLoader); });
  is_sound &= examine("OpenCL", [] { show_under_exec("OpenCL", probe_opencl, kOpenClLoader); });

  // Trouble with the machine's other drivers is shown, but it cannot affect a program under `lanewise exec`.
  write_standard_output("\nWithout it\n");
  examine("Vulkan", [] { show_without_exec("Vulkan", probe_vulkan); });
  examine("OpenCL", [] { show_without_exec("OpenCL", probe_opencl); });

  write_standard_output("\nVariables\n");
  is_sound &= examine("variables", show_variables);
  return is_sound ? Exit::success : Exit::failed;
}

}  // namespace lanewise::cli
