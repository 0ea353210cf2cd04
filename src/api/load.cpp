#include "api/load.h"

#include "frontend/clang/clang.h"
#include "ir/text.h"
#include "support/error.h"
#include "support/files.h"

namespace lanewise {
namespace {

spirv::Shader from_ir(std::string_view text, const std::string& name) {
  spirv::Shader shader{parse_module(text, name)};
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

}  // namespace

spirv::Shader load_shader(const std::filesystem::path& path, LoadOptions options) {
  return load_shader(path, read_file(path), std::move(options));
}

spirv::Shader load_shader(const std::filesystem::path& path, std::string_view contents, LoadOptions options) {
  options.spirv.name = path.string();
  const std::string extension = extension_of(path);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(contents));
  if (extension == ".spv" || spirv::has_magic_number(bytes)) return spirv::read(bytes, options.spirv);
  if (extension == ".lw") return from_ir(contents, path.string());

  if (extension == ".cl") {
    const std::vector<uint32_t> words = from_opencl_c(path, contents, options);
    return spirv::read(std::as_bytes(std::span(words)), options.spirv);
  }

  SourceOptions source{
      .path = path, .include_directories = options.include_directories, .definitions = options.definitions};
  if (extension == ".hlsl") source.language = Language::hlsl;
  if (extension == ".spvasm") source.language = Language::spirv_text;
  if (!options.spirv.entry_point.empty()) source.entry_point = options.spirv.entry_point;
  const std::vector<uint32_t> words = compile_source(contents, source);
  return spirv::read(std::as_bytes(std::span(words)), options.spirv);
}

}  // namespace lanewise
