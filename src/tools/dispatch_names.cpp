#include "tools/dispatch_names.h"

#include <fmt/format.h>

#include "tools/sweep/origin.h"

namespace lanewise::sanitizer {

// A shader that the user runs directly has only one dispatch, which needs no name if the shader has lines.
std::string name_of_command(const ShaderInfo& shader, uint64_t number, const std::array<uint32_t, 3>& workgroup_count) {
  const ShaderContext& context = shader.context();
  if (context.code_hash.empty()) return shader.has_lines() ? "" : shader.name();
  const std::string name =
      context.is_drawn ? "a draw, " + shader.name() : shader.name_of_dispatch(number, workgroup_count);
  return name + current_origin().label_text();
}

DispatchOutcome with_name(DispatchOutcome outcome, const Module& module, uint64_t number, bool is_drawn) {
  outcome.file = module.files.empty() ? module.name : module.files[0];
  if (outcome.text.empty()) return outcome;
  const std::string kernel =
      module.interface.stage == Stage::kernel ? fmt::format(", kernel '{}'", module.entry().name()) : "";
  const std::string name =
      is_drawn ? "a draw with " + outcome.file
               : fmt::format("dispatch {} of {}{}{}", number, outcome.file, kernel, current_origin().label_text());
  outcome.text = fmt::format("{}: {}", name, outcome.text);
  return outcome;
}

}  // namespace lanewise::sanitizer
