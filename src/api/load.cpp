#include "api/load.h"

#include <set>

#include "frontend/clang/clang.h"
#include "frontend/latte/container.h"
#include "frontend/latte/latte.h"
#include "ir/text.h"
#include "support/error.h"
#include "support/files.h"

namespace lanewise {
namespace {

Shader from_ir(std::string_view text, const std::string& name) {
  Shader shader{parse_module(text, name)};
  for (const Resource& resource : shader.module.interface.resources) {
    shader.reflection.bindings.push_back({resource.set, resource.binding, {resource.name}});
  }
  return shader;
}

std::vector<uint32_t> from_opencl_c(const std::filesystem::path& path, std::string_view text,
                                    const LoadOptions& options) {
  clang::Options for_clang = clang::Options::parse("-cl-std=CL3.0 " + options.opencl_options);
  for_clang.arguments.push_back("-iquote" + std::filesystem::absolute(path).parent_path().string());
  for (const std::filesystem::path& folder : options.include_directories)
    for_clang.arguments.push_back("-I" + (folder / "").string());
  for (const std::string& definition : options.definitions) {
    check_definition(definition);
    for_clang.arguments.push_back("-D" + definition);
  }
  check_is_text(text, path.string());
  clang::Compiled compiled = clang::compile({path.string(), text}, for_clang, options.spirv.capabilities);
  compiled.log.erase(compiled.log.find_last_not_of('\n') + 1);
  if (compiled.words.empty()) fail("{}", compiled.log);
  return std::move(compiled.words);
}

bool is_latte(std::string_view contents, const std::string& extension, const latte::Options& options) {
  const std::set<std::string> of_text = {".vert", ".frag", ".comp", ".glsl", ".hlsl", ".cl", ".spvasm", ".lw"};
  const bool has_graphics_stage = options.kind && options.kind != latte::ProgramKind::compute;
  const bool may_be_bare = extension == ".bin" || (has_graphics_stage && !of_text.contains(extension));
  return latte::is_container(contents) || (may_be_bare && contents.find('\0') != std::string_view::npos);
}

Stage stage_of(const std::string& extension) {
  return extension == ".vert" ? Stage::vertex : (extension == ".frag" ? Stage::fragment : Stage::compute);
}

}  // namespace

Shader load_shader(const std::filesystem::path& path, LoadOptions options) {
  return load_shader(path, read_file(path), std::move(options));
}

Shader load_shader(const std::filesystem::path& path, std::string_view contents, LoadOptions options) {
  options.spirv.name = path.string();
  const std::string extension = extension_of(path);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(contents));
  const bool is_spirv = extension == ".spv" || spirv::has_magic_number(bytes);
  if (!is_spirv && (extension == ".gsh" || is_latte(contents, extension, options.latte)))
    return latte::read(contents, path.string(), options.latte);
  if (options.latte.kind == latte::ProgramKind::geometry) fail("{}: geometry shaders are not supported", path.string());
  if (options.latte.index != 0 || !options.latte.fetch_shader.empty())
    fail("{}: only a Latte file has several programs, or a fetch shader", path.string());
  if (is_spirv) return spirv::read(bytes, options.spirv);
  if (extension == ".lw") return from_ir(contents, path.string());

  if (extension == ".cl") {
    const std::vector<uint32_t> words = from_opencl_c(path, contents, options);
    return spirv::read(std::as_bytes(std::span(words)), options.spirv);
  }

  SourceOptions source{
      .path = path, .include_directories = options.include_directories, .definitions = options.definitions};
  source.stage = options.spirv.stage.value_or(stage_of(extension));
  if (extension == ".hlsl") source.language = Language::hlsl;
  if (extension == ".spvasm") source.language = Language::spirv_text;
  if (!options.spirv.entry_point.empty()) source.entry_point = options.spirv.entry_point;
  const std::vector<uint32_t> words = compile_source(contents, source);
  return spirv::read(std::as_bytes(std::span(words)), options.spirv);
}

}  // namespace lanewise
