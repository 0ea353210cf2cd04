#include "tools/shader_info.h"

#include <fmt/ranges.h>

#include "tools/excerpt.h"
#include "tools/hash.h"

namespace lanewise::sanitizer {
namespace {

// Each excerpt takes time in proportion to the whole module, so only a shader's first places get one.
constexpr size_t kMostExcerpts = 32;

// Formats a size as "8 x 4", without the last dimensions if they are 1.
std::string text_of(std::span<const uint32_t> size) {
  while (size.size() > 1 && size.back() == 1) size = size.first(size.size() - 1);
  return fmt::to_string(fmt::join(size, " x "));
}

std::string text_of(const std::shared_ptr<const DebugName>& name) { return name ? name->get() : ""; }

}  // namespace

ShaderInfo::ShaderInfo(const Module& module, ShaderContext context)
    : module_{module.name, module.interface, module.files, {}, {}, module.debug}, context_(std::move(context)) {
  if (module_.debug.entry_point.empty()) module_.debug.entry_point = module.entry().name();
}

Diagnostic ShaderInfo::describe(const Location& location) const {
  const Sources& sources = context_.sources;
  Diagnostic diagnostic{.place = sources.place_of(module_, location), .calls = sources.calls_to(module_, location)};
  const bool can_be_glsl = !sources.spirv().empty() && module_.interface.stage != Stage::kernel;
  if (location.line != 0 || location.offset == 0 || !can_be_glsl) return diagnostic;
  if (!excerpts_.contains(location.offset) && excerpts_.size() < kMostExcerpts)
    excerpts_[location.offset] = excerpt_of(sources.spirv(), module_.debug.entry_point, diagnostic.place);
  if (excerpts_.contains(location.offset)) diagnostic.excerpt = excerpts_.at(location.offset);
  return diagnostic;
}

Diagnostic ShaderInfo::at(const Location& location, std::string text, std::string command) const {
  const std::scoped_lock lock(mutex_);
  const std::array key = {location.file, location.line, location.offset, location.inlined_at};
  if (!described_.contains(key)) described_.emplace(key, describe(location));
  Diagnostic diagnostic = described_.at(key);
  diagnostic.text = std::move(text);
  diagnostic.command = std::move(command);
  return diagnostic;
}

Finding ShaderInfo::finding(Bug bug, const Location& location, std::string text, std::string command) const {
  Finding made{bug, at(location, std::move(text), std::move(command))};
  made.origin = origin_of(made.error.place);
  return made;
}

// This hashes the source text if there is any, so that modules built from the same text have their findings merged. The
// file's name would not do, because every OpenCL program has the same file name.
std::string ShaderInfo::origin_of(const Place& place) const {
  const std::scoped_lock lock(mutex_);
  const std::string file = place.line != 0 ? place.file : "";
  const auto [entry, is_new] = origins_.try_emplace(file);
  if (is_new) {
    const std::vector<std::string> lines = context_.sources.lines_of(file);
    entry->second = lines.empty() ? context_.code_hash : hash_of(fmt::to_string(fmt::join(lines, "\n")));
    if (module_.interface.stage == Stage::kernel) entry->second += module_.debug.entry_point;
  }
  return entry->second;
}

std::string ShaderInfo::name() const {
  const bool is_kernel = module_.interface.stage == Stage::kernel;
  std::string text = fmt::format("{} '{}'", is_kernel ? "kernel" : "entry point", module_.debug.entry_point);
  const std::string module = text_of(context_.module_name);
  const std::string pipeline = text_of(context_.pipeline_name);
  if (!module.empty()) text += fmt::format(" of module '{}'", module);
  if (!pipeline.empty()) text += fmt::format(" {} pipeline '{}'", module.empty() ? "of" : "in", pipeline);
  // With no name and no source file to go by, the size lets the user find the module among the program's own.
  if (context_.module_name && module.empty() && pipeline.empty() && module_.files.empty())
    text += fmt::format(" of a module of {} bytes", context_.sources.spirv().size_bytes());
  if (!context_.specialization.empty()) text += fmt::format(" with the constants {}", context_.specialization);
  return text;
}

std::string ShaderInfo::name_of_dispatch(uint64_t number, const std::array<uint32_t, 3>& workgroup_count) const {
  const std::string count = text_of(workgroup_count);
  return fmt::format("dispatch {}, {} workgroup{} of {}, {}", number, count, count == "1" ? "" : "s",
                     text_of(module_.interface.workgroup_size), name());
}

}  // namespace lanewise::sanitizer
