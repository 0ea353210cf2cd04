// Reads settings from text: the LANEWISE_* variables, and the options that stand for them.

#include "runtime/environment.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "engine/thread_pool.h"
#include "runtime/registry.h"
#include "runtime/seeds.h"
#include "runtime/settings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace lanewise {
namespace {

constexpr std::array<std::string_view, 2> kStates = {"0", "1"};

// Returns the index of the name that the text is, in any letter case.
size_t choice(std::string_view text, const std::ranges::random_access_range auto& names, std::string_view origin) {
  const auto found = std::ranges::find(names, lower_case(text));
  if (found == names.end()) fail("{} is '{}'; it must be one of: {}", origin, text, fmt::join(names, ", "));
  return static_cast<size_t>(found - names.begin());
}

// An empty variable counts as unset.
void if_set(const char* name, const std::invocable<std::string_view, std::string_view> auto& use) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is no other way to read it
  if (text != nullptr && *text != '\0') use(text, name);
}

std::vector<std::string> parse_skipped_passes(std::string_view text, std::string_view origin) {
  std::vector<std::string> names;
  try {
    for (const auto name : std::views::split(text, ',')) check_can_skip(names.emplace_back(name.begin(), name.end()));
  } catch (const InputError& error) {
    fail("{} is '{}', but {}", origin, text, error.what());
  }
  return names;
}

cpu::Isa chosen_isa() {
  const cpu::Isa host = cpu::Isa::of_host();
  cpu::Isa isa = host;
  if_set("LANEWISE_CPU", [&](auto text, auto name) {
    isa = cpu::kLevels[choice(text, std::views::transform(cpu::kLevels, &cpu::Level::name), name)].isa;
    if (!host.includes(isa)) fail("{} is '{}', which this processor lacks", name, text);
  });
  return isa;
}

void choose_engine_and_size(Settings& settings, const Overrides& overrides) {
  const cpu::Isa isa = chosen_isa();
  const auto set_size = [&](auto text, auto origin) { settings.subgroup_size = parse_subgroup_size(text, origin); };
  const auto set_engine = [&](auto text, auto origin) { settings.engine = parse_engine(text, origin, isa); };
  settings.engine = make_engines(isa).front();
  if_set("LANEWISE_SUBGROUP_SIZE", set_size);
  if_set("LANEWISE_TARGET", set_engine);
  if (!overrides.target.text.empty()) set_engine(overrides.target.text, overrides.target.origin);
  if (!overrides.subgroup_size.text.empty()) set_size(overrides.subgroup_size.text, overrides.subgroup_size.origin);
}

void check_suits_engine(const Settings& settings) {
  const EngineInfo& engine = settings.engine->info();
  const uint32_t size = settings.default_subgroup_size();
  if (size < engine.capabilities.min_subgroup_size || size > engine.capabilities.max_subgroup_size)
    fail("the subgroup size is {}, but on {} it must be {}", size, engine.name,
         list_subgroup_sizes(engine.capabilities));
}

}  // namespace

sanitizer::Options sanitizer_options() {
  sanitizer::Options options;
  if_set("LANEWISE_SUPPRESS", [&](auto text, auto) { options.suppressions = std::filesystem::absolute(text); });
  if_set("LANEWISE_TIMEOUT", [&](auto text, auto name) { options.time_limit = parse_amount(text, name); });
  if_set("LANEWISE_STRICT", [&](auto text, auto name) { options.is_strict = choice(text, kStates, name) == 1; });
  if_set("LANEWISE_JOURNAL", [&](auto text, auto) { options.journal = text; });
  if_set("LANEWISE_SWEEP", [&](auto text, auto name) {
    constexpr std::array<std::string_view, 4> kRuns = {"none", "only", "first", "later"};
    options.sweep = static_cast<sanitizer::Sweep>(choice(text, kRuns, name));
  });
  if_set("LANEWISE_SWEEP_TOLERANCE", [&](auto text, auto name) { options.tolerance = parse_amount(text, name); });
  if_set("LANEWISE_SWEEP_SCHEDULES", [&](auto text, auto name) { options.schedules = parse_schedules(text, name); });
  return options;
}

uint32_t parse_subgroup_size(std::string_view text, std::string_view origin) {
  const uint32_t size = parse_number<uint32_t>(text).value_or(0);
  if (!is_subgroup_size(size)) fail("{} is '{}'; it must be 4, 8, 16, 32, 64 or 128", origin, text);
  return size;
}

std::shared_ptr<const Engine> parse_engine(std::string_view text, std::string_view origin, cpu::Isa isa) {
  return make_engines(isa)[choice(text, engine_names(), origin)];
}

double parse_amount(std::string_view text, std::string_view origin) {
  constexpr double kLargest = 1e9;
  const double amount = parse_number<double>(text).value_or(-1);
  if (amount >= 0 && amount <= kLargest) return amount;
  fail("{} is '{}'; it must be a number from 0 to {}", origin, text, kLargest);
}

Settings Settings::from_environment(const Overrides& overrides) {
  Settings settings{.threads = processor_count()};
  choose_engine_and_size(settings, overrides);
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
  if_set("LANEWISE_SKIP", [&](auto text, auto name) { settings.skipped_passes = parse_skipped_passes(text, name); });
  check_suits_engine(settings);
  return settings;
}

}  // namespace lanewise
