#include "runtime/settings.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <bit>

#include "ir/reflection.h"
#include "support/error.h"

namespace lanewise {

std::string list_subgroup_sizes(const Capabilities& capabilities) {
  std::vector<uint32_t> smaller;
  for (uint32_t size = capabilities.min_subgroup_size; size < capabilities.max_subgroup_size; size *= 2)
    smaller.push_back(size);
  return fmt::format("{}{}{}", fmt::join(smaller, ", "), smaller.empty() ? "" : " or ", capabilities.max_subgroup_size);
}

bool is_subgroup_size(uint32_t size) {
  return std::has_single_bit(size) && size >= kMinSubgroupSize && size <= kMaxSubgroupSize;
}

Capabilities Settings::capabilities() const {
  Capabilities offered = engine->info().capabilities;
  if (subgroup_size) offered.min_subgroup_size = offered.max_subgroup_size = *subgroup_size;
  return offered;
}

bool Settings::offers_subgroup_size(uint32_t size) const {
  return is_subgroup_size(size) && size >= min_subgroup_size() && size <= max_subgroup_size();
}

CompileRequest Settings::complete(CompileRequest request) const {
  request.cache_folder = cache_folder;
  request.passes.stress_registers |= stress_registers;
  request.passes.stress_lanes |= stress_lanes;
  request.passes.skip.insert(request.passes.skip.end(), skipped_passes.begin(), skipped_passes.end());
  return request;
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

std::unique_ptr<Kernel> make_kernel(Module module, const Settings& settings, CompileRequest request) {
  note_use(settings);
  if (module.interface.is_graphics()) fail("{}: only a compute shader can be dispatched", module.name);
  return settings.engine->make_kernel(std::move(module), settings.complete(std::move(request)));
}

}  // namespace lanewise
