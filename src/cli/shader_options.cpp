// Loads a shader in the way that the command line's options ask for.

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/data/array.h"
#include "support/error.h"
#include "support/error_place.h"
#include "support/files.h"
#include "support/text.h"

namespace lanewise::cli {
namespace {

constexpr Triple kDefaultLocalSize = {64, 1, 1};
constexpr uint32_t kDefaultLocalBytes = 4096;

bool names(const Assignment& assignment, const SpecializationConstant& constant) {
  return assignment.name == constant.name || assignment.name == std::to_string(constant.id);
}

std::vector<uint32_t> local_sizes_of(const KernelInfo& kernel, std::span<const std::string> texts, bool needs_all) {
  std::vector<uint32_t> sizes(kernel.arguments.size());
  const auto name_of = [&](size_t i) {
    return kernel.arguments[i].name.empty() ? std::to_string(i) : kernel.arguments[i].name;
  };
  const auto is_local = [&](size_t i) { return kernel.arguments[i].kind == KernelArgument::Kind::local; };
  for (const std::string& text : texts) {
    const Assignment assignment(text, "--local");
    size_t i = 0;
    while (i < sizes.size() && assignment.name != name_of(i) && assignment.name != std::to_string(i)) ++i;
    if (i == sizes.size() || !is_local(i)) fail("'{}' has no local argument '{}'", kernel.name, assignment.name);
    sizes[i] = parse_number<uint32_t>(assignment.value).value_or(0);
    if (sizes[i] == 0) fail("--local {}: '{}' is not a number of bytes", assignment.name, assignment.value);
  }
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (!is_local(i) || sizes[i] != 0) continue;
    if (needs_all) fail("local argument '{0}' has no size; give it with --local {0}=BYTES", name_of(i));
    sizes[i] = kDefaultLocalBytes;
  }
  return sizes;
}

spirv::KernelShape shape_of(const KernelInfo& kernel, const ShaderOptions& options, std::optional<Triple> workgroups) {
  spirv::KernelShape shape{kernel.required_size.value_or(kDefaultLocalSize),
                           local_sizes_of(kernel, options.local_arguments, workgroups.has_value())};
  if (!options.local_size.empty()) shape.workgroup_size = parse_triple(options.local_size, "--local-size");
  if (kernel.required_size && kernel.required_size != shape.workgroup_size) {
    fail("--local-size is {}, but '{}' requires {}", options.local_size, kernel.name,
         fmt::join(*kernel.required_size, ","));
  }
  for (size_t axis = 0; workgroups && axis < 3; ++axis) {
    shape.has_wide_ids |= uint64_t{(*workgroups)[axis]} * shape.workgroup_size[axis] > UINT32_MAX;
  }
  return shape;
}

}  // namespace

Overrides ShaderOptions::overrides() const { return {{target, "--target"}, {subgroup_size, "--subgroup-size"}}; }

Target ShaderOptions::target_for(const Shader& shader, const Settings& settings, BoundsChecks checks) const {
  for (const std::string& name : passes.skip) check_can_skip(name);
  for (const std::string& name : passes.dump_after) {
    if (std::ranges::count(settings.engine->info().dumpable_steps, name) == 0) pass_named(name);
  }
  return {subgroup_size_for(shader.reflection.kernel.value_or(KernelInfo()), settings), checks};
}

Shader ShaderOptions::load(const std::string& path, const Settings& settings, BoundsChecks checks,
                           std::optional<Triple> workgroups) const {
  std::vector<Assignment> assignments;
  for (const std::string& text : specializations) assignments.emplace_back(text, "--spec");
  const auto specialize = [&](const SpecializationConstant& constant) {
    std::optional<Bits> bits;
    for (const Assignment& assignment : assignments) {
      if (names(assignment, constant))
        bits = with_place("--spec " + assignment.name, [&] { return parse_value(constant.type, assignment.value); });
    }
    return bits;
  };
  const auto shape = [&](const KernelInfo& kernel) { return shape_of(kernel, *this, workgroups); };
  spirv::ReadOptions reading{
      path, entry_point, specialize, checks == BoundsChecks::reported, shape, settings.capabilities()};
  reading.is_for_sanitizer = reading.is_for_checking && settings.sanitizer;
  reading.stage = kStageInfo.find(stage, &StageInfo::name);
  const latte::Options for_latte{latte_kind_of(stage), program, fetch_shader, has_plain_products};
  Shader shader = load_shader(
      path, contents ? *contents : read_file(path),
      {{include_directories.begin(), include_directories.end()}, definitions, reading, opencl_options, for_latte});
  if (!shader.reflection.kernel && !(local_size.empty() && local_arguments.empty() && opencl_options.empty())) {
    fail("{}: --local-size, --local and --cl-options are only for OpenCL kernels", path);
  }
  for (const Assignment& assignment : assignments) {
    const auto is_named = [&](const SpecializationConstant& constant) { return names(assignment, constant); };
    if (std::ranges::none_of(shader.reflection.specialization_constants, is_named)) {
      fail("{}: there is no specialisation constant '{}'", path, assignment.name);
    }
  }
  return shader;
}

}  // namespace lanewise::cli
