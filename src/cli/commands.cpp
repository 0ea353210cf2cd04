#include "cli/commands.h"

#include <algorithm>
#include <iostream>

#include "cli/array.h"
#include "support/error.h"

namespace lanewise::cli {
namespace {

bool names(const Assignment& assignment, const SpecializationConstant& constant) {
  return assignment.name == constant.name || assignment.name == std::to_string(constant.id);
}

}  // namespace

Assignment::Assignment(const std::string& text, std::string_view option) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) fail("{} '{}' is not NAME=VALUE", option, text);
  name = text.substr(0, equals);
  value = text.substr(equals + 1);
}

void write_standard_output(std::string_view text) {
  if (!(std::cout << text << std::flush)) fail("cannot write to the standard output");
}

Target ShaderOptions::target_for(const Settings& settings, BoundsChecks checks) const {
  for (const std::vector<std::string>* list : {&passes.skip, &passes.dump_after}) {
    for (const std::string& name : *list) pass_named(name);
  }
  if (!subgroup_size.empty()) return {parse_subgroup_size(subgroup_size, "--subgroup-size"), checks};
  return {settings.subgroup_size.value_or(kDefaultSubgroupSize), checks};
}

spirv::Shader ShaderOptions::load(const std::string& path, BoundsChecks checks) const {
  std::vector<Assignment> assignments;
  for (const std::string& text : specializations) assignments.emplace_back(text, "--spec");
  const auto specialize = [&](const SpecializationConstant& constant) {
    std::optional<Bits> bits;
    for (const Assignment& assignment : assignments) {
      try {
        if (names(assignment, constant)) bits = parse_value(constant.type, assignment.value);
      } catch (const InputError& error) {
        fail("--spec {}: {}", assignment.name, error.what());
      }
    }
    return bits;
  };
  spirv::Shader shader = load_shader(path, {{include_directories.begin(), include_directories.end()},
                                            definitions,
                                            {path, entry_point, specialize, checks == BoundsChecks::reported}});
  for (const Assignment& assignment : assignments) {
    const auto is_named = [&](const SpecializationConstant& constant) { return names(assignment, constant); };
    if (std::ranges::none_of(shader.reflection.specialization_constants, is_named)) {
      fail("{}: there is no specialisation constant '{}'", path, assignment.name);
    }
  }
  return shader;
}

}  // namespace lanewise::cli
