#include "api/load.h"

#include "ir/text.h"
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

  SourceOptions source{
      .path = path, .include_directories = options.include_directories, .definitions = options.definitions};
  if (extension == ".hlsl") source.language = Language::hlsl;
  if (extension == ".spvasm") source.language = Language::spirv_text;
  if (!options.spirv.entry_point.empty()) source.entry_point = options.spirv.entry_point;
  const std::vector<uint32_t> words = compile_source(contents, source);
  return spirv::read(std::as_bytes(std::span(words)), options.spirv);
}

}  // namespace lanewise
