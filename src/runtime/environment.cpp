// Reads settings from text: the LANEWISE_* variables, and the options that stand for them.

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "engine/thread_pool.h"
#include "runtime/settings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "tools/finding.h"

namespace lanewise {
namespace {

constexpr std::array<std::string_view, 2> kStates = {"0", "1"};

size_t choice(std::string_view text, std::span<const std::string_view> names, std::string_view origin) {
  const auto found = std::ranges::find(names, lower_case(text));
  if (found == names.end()) fail("{} is '{}'; it must be one of: {}", origin, text, fmt::join(names, ", "));
  return static_cast<size_t>(found - names.begin());
}

// An empty variable counts as unset.
void if_set(const char* name, const std::invocable<std::string_view, std::string_view> auto& use) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is no other way to read it
  if (text != nullptr && *text != '\0') use(text, name);
}

std::vector<std::string> parse_skipped_steps(std::string_view text, std::string_view origin) {
  std::vector<std::string> names;
  try {
    for (const auto name : std::views::split(text, ',')) {
      check_step_name(names.emplace_back(name.begin(), name.end()), &GpuFamily::skippable_steps);
    }
  } catch (const InputError& error) {
    fail("{} is '{}', but {}", origin, text, error.what());
  }
  return names;
}

sanitizer::Options sanitizer_options() {
  sanitizer::Options options;
  if_set("LANEWISE_SUPPRESS", [&](auto text, auto) {
    options.suppressions = std::filesystem::absolute(text);
    const sanitizer::Suppressions read_now_to_find_mistakes(options.suppressions);
  });
  if_set("LANEWISE_TIMEOUT", [&](auto text, auto name) { options.time_limit = parse_amount(text, name); });
  if_set("LANEWISE_STRICT", [&](auto text, auto name) { options.is_strict = choice(text, kStates, name) == 1; });
  if_set("LANEWISE_JOURNAL", [&](auto text, auto) { options.journal = text; });
  if_set("LANEWISE_SWEEP", [&](std::string_view text, auto name) {
    using sanitizer::Sweep;
    options.sweep = text == "only" ? Sweep::only : (text == "first" ? Sweep::first : Sweep::later);
    if (options.sweep == Sweep::later) options.tolerance = parse_amount(text, name);
  });
  return options;
}

}  // namespace

uint32_t parse_subgroup_size(std::string_view text, std::string_view origin) {
  const uint32_t size = parse_number<uint32_t>(text).value_or(0);
  if (!is_subgroup_size(size)) fail("{} is '{}'; it must be 4, 8, 16, 32, 64 or 128", origin, text);
  return size;
}

Engine parse_engine(std::string_view text, std::string_view origin) {
  return static_cast<Engine>(choice(text, kEngineNames, origin));
}

double parse_amount(std::string_view text, std::string_view origin) {
  constexpr double kLargest = 1e9;
  const double amount = parse_number<double>(text).value_or(-1);
  if (amount >= 0 && amount <= kLargest) return amount;
  fail("{} is '{}'; it must be a number from 0 to {}", origin, text, kLargest);
}

Settings Settings::from_environment() {
  Settings settings{.isa = cpu::host_isa(), .threads = processor_count()};
  if_set("LANEWISE_SUBGROUP_SIZE",
         [&](auto text, auto name) { settings.subgroup_size = parse_subgroup_size(text, name); });
  if_set("LANEWISE_TARGET", [&](auto text, auto name) { settings.engine = parse_engine(text, name); });
  if_set("LANEWISE_CPU", [&](auto text, auto name) {
    settings.isa = static_cast<cpu::Isa>(choice(text, cpu::kIsaNames, name));
    if (settings.isa > cpu::host_isa()) fail("{} is '{}', which this processor lacks", name, text);
  });
  if_set("LANEWISE_THREADS", [&](auto text, auto name) {
    settings.threads = parse_number<uint32_t>(text).value_or(0);
    if (settings.threads == 0 || settings.threads > kMaxThreads) {
      fail("{} is '{}'; it must be a number from 1 to {}", name, text, kMaxThreads);
    }
  });
  if_set("LANEWISE_DEVICE_TYPE", [&](auto text, auto name) {
    constexpr std::array<std::string_view, 2> kTypes = {"cpu", "gpu"};
    settings.poses_as_gpu = choice(text, kTypes, name) == 1;
  });
  if_set("HOME", [&](auto text, auto) { settings.cache_folder = std::filesystem::path(text) / ".cache/lanewise"; });
  if_set("XDG_CACHE_HOME", [&](auto text, auto) { settings.cache_folder = std::filesystem::path(text) / "lanewise"; });
  if_set("LANEWISE_CACHE", [&](auto text, auto name) {
    settings.cache_folder.clear();
    if (lower_case(text) == "off") return;
    settings.cache_folder = std::filesystem::absolute(text);
    try {
      create_private_folders(settings.cache_folder);
    } catch (const InputError& error) {
      fail("{} is '{}'; it must be off or a folder: {}", name, text, error.what());
    }
  });
  if_set("LANEWISE_SIGN_OF_NO_USE", [&](auto text, auto) { settings.sign_of_no_use = text; });
  // wgpu reads this only if its program asks it to, and otherwise hides a driver that claims no conformance.
  if_set("WGPU_ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER",
         [&](std::string_view text, auto) { settings.poses_as_conformant_to_wgpu = text != "0"; });
  if_set("LANEWISE_SANITIZE", [&](auto text, auto name) {
    if (choice(text, kStates, name) == 1) settings.sanitizer = sanitizer_options();
  });
  if_set("LANEWISE_STRESS_REGISTERS",
         [&](auto text, auto name) { settings.stress_registers = choice(text, kStates, name) == 1; });
  if_set("LANEWISE_STRESS_LANES",
         [&](auto text, auto name) { settings.stress_lanes = choice(text, kStates, name) == 1; });
  if_set("LANEWISE_SKIP", [&](auto text, auto name) { settings.skipped_steps = parse_skipped_steps(text, name); });
  settings.check();
  return settings;
}

}  // namespace lanewise
