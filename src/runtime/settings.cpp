#include "runtime/settings.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "ir/reflection.h"
#include "support/error.h"
#include "target/cpu/cpu_kernel.h"
#include "target/interp/interpreter.h"
#include "tools/sanitizer/sanitizer.h"

namespace lanewise {

std::string list_subgroup_sizes(const Capabilities& capabilities) {
  std::vector<uint32_t> smaller;
  for (uint32_t size = capabilities.min_subgroup_size; size < capabilities.max_subgroup_size; size *= 2)
    smaller.push_back(size);
  return fmt::format("{}{}{}", fmt::join(smaller, ", "), smaller.empty() ? "" : " or ", capabilities.max_subgroup_size);
}

void check_step_name(std::string_view name, std::span<const std::string_view> GpuFamily::* steps) {
  const auto has_it = [&](const GpuFamily* family) { return std::ranges::count(family->*steps, name) != 0; };
  if (std::ranges::none_of(kGpuFamilies, has_it)) pass_named(name);
}

bool is_subgroup_size(uint32_t size) {
  return std::has_single_bit(size) && size >= kMinSubgroupSize && size <= kMaxSubgroupSize;
}

std::optional<GpuChip> chip_of(Engine engine) {
  for (const GpuFamily* family : kGpuFamilies) {
    const auto found = std::ranges::find(family->chip_names, name_of(engine));
    if (found != family->chip_names.end())
      return GpuChip{family, static_cast<size_t>(found - family->chip_names.begin())};
  }
  return std::nullopt;
}

Capabilities Settings::capabilities() const {
  const std::optional<GpuChip> chip = chip_of(engine);
  Capabilities offered = chip ? chip->capabilities() : Capabilities();
  if (subgroup_size) offered.min_subgroup_size = offered.max_subgroup_size = *subgroup_size;
  return offered;
}

bool Settings::offers_subgroup_size(uint32_t size) const {
  return is_subgroup_size(size) && size >= min_subgroup_size() && size <= max_subgroup_size();
}

PassOptions Settings::added_to(PassOptions options) const {
  options.stress_registers |= stress_registers;
  options.stress_lanes |= stress_lanes;
  options.skip.insert(options.skip.end(), skipped_steps.begin(), skipped_steps.end());
  return options;
}

void Settings::check() const {
  if (sanitizer && chip_of(engine)) fail("the sanitizer runs on cpu and interp, and the target is {}", name_of(engine));
  const Capabilities open = Settings{.engine = engine}.capabilities();
  if (min_subgroup_size() < open.min_subgroup_size || max_subgroup_size() > open.max_subgroup_size) {
    fail("the subgroup size is {}, but on {} it must be {}", min_subgroup_size(), name_of(engine),
         list_subgroup_sizes(open));
  }
}

uint32_t subgroup_size_for(const KernelInfo& kernel, const Settings& settings) {
  const uint32_t size = kernel.required_subgroup_size.value_or(settings.default_subgroup_size());
  if (!settings.offers_subgroup_size(size)) {
    fail("'{}' requires subgroups of {}, but their size is {}{}", kernel.name, size,
         settings.subgroup_size ? "set to " : "", list_subgroup_sizes(settings.capabilities()));
  }
  return size;
}

void note_use(const Settings& settings) {
  if (!settings.sign_of_no_use.empty()) rmdir(settings.sign_of_no_use.c_str());
}

std::unique_ptr<Kernel> make_kernel(Module module, const Settings& settings, const Target& target,
                                    const PassOptions& options, CodeCache* cache) {
  const PassOptions passes = settings.added_to(options);
  if (module.interface.is_graphics()) fail("{}: only a compute shader can be dispatched", module.name);
  if (settings.engine == Engine::interp) return make_interpreted_kernel(std::move(module), target, passes);
  if (const std::optional<GpuChip> chip = chip_of(settings.engine)) {
    const std::unique_ptr<GpuProgram> program = chip->family->compile(module, target, chip->index, passes);
    return program->simulate(std::move(module.interface));
  }
  DiskCache disk(settings.cache_folder);
  std::vector<CodeCache*> caches = {cache, settings.cache_folder.empty() ? nullptr : &disk};
  std::erase(caches, nullptr);
  if (!passes.skip.empty()) caches.clear();  // their keys do not say which passes ran
  return make_cpu_kernel(std::move(module), target, settings.isa, passes, caches);
}

std::unique_ptr<Kernel> make_users_kernel(Module module, const Settings& settings, const Target& target,
                                          const sanitizer::ShaderContext& context, const PassOptions& options,
                                          CodeCache* cache) {
  note_use(settings);
  if (!settings.sanitizer) return make_kernel(std::move(module), settings, target, options, cache);
  Target with_calls = target;
  with_calls.has_calls = settings.engine == Engine::cpu;
  const auto compile = [=](Module instrumented, const Target& its_target) {
    return make_kernel(std::move(instrumented), settings, its_target, options);
  };
  return make_sanitized_kernel(std::move(module), with_calls, options, *settings.sanitizer, context, compile);
}

}  // namespace lanewise
