#include "api/settings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "engine/cpu/cpu_kernel.h"
#include "engine/interp/interpreter.h"
#include "engine/thread_pool.h"
#include "ir/reflection.h"
#include "support/error.h"
#include "support/text.h"

namespace lanewise {
namespace {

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

}  // namespace

bool is_subgroup_size(uint32_t size) {
  return std::has_single_bit(size) && size >= kMinSubgroupSize && size <= kMaxSubgroupSize;
}

uint32_t subgroup_size_for(const KernelInfo& kernel, std::optional<uint32_t> chosen) {
  const uint32_t size = kernel.required_subgroup_size.value_or(chosen.value_or(kDefaultSubgroupSize));
  if (!is_subgroup_size(size) || chosen.value_or(size) != size) {
    fail("'{}' requires subgroups of {}, but their size is {}", kernel.name, size,
         chosen ? fmt::format("set to {}", *chosen) : "4, 8, 16, 32, 64 or 128");
  }
  return size;
}

uint32_t parse_subgroup_size(std::string_view text, std::string_view origin) {
  const uint32_t size = parse_number<uint32_t>(text).value_or(0);
  if (!is_subgroup_size(size)) fail("{} is '{}'; it must be 4, 8, 16, 32, 64 or 128", origin, text);
  return size;
}

Engine parse_engine(std::string_view text, std::string_view origin) {
  constexpr std::array<std::string_view, 2> kNames = {"cpu", "interp"};
  return static_cast<Engine>(choice(text, kNames, origin));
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
    std::error_code error;
    std::filesystem::create_directories(settings.cache_folder, error);
    if (error) fail("{} is '{}'; it must be off or a folder: {}", name, text, error.message());
  });
  if_set("LANEWISE_SANITIZE", [](std::string_view text, auto name) {
    if (text != "0") fail("{} is '{}', but this version has no sanitizer", name, text);
  });
  return settings;
}

std::unique_ptr<Kernel> make_kernel(Module module, const Settings& settings, const Target& target,
                                    const PassOptions& options, CodeCache* cache) {
  if (settings.engine == Engine::interp) return make_interpreted_kernel(std::move(module), target, options);
  DiskCache disk(settings.cache_folder);
  std::vector<CodeCache*> caches = {cache, settings.cache_folder.empty() ? nullptr : &disk};
  std::erase(caches, nullptr);
  return make_cpu_kernel(std::move(module), target, settings.isa, options, caches);
}

}  // namespace lanewise
