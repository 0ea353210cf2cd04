#include "frontend/load.h"

#include <set>

#include "frontend/clang/clang.h"
#include "frontend/latte/container.h"
#include "frontend/latte/latte.h"
#include "frontend/slang/slang.h"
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
  // clang reads included headers itself, so it must be the one to refuse those that are not UTF-8.
  for_clang.arguments.insert(for_clang.arguments.end(), {"-Werror=invalid-utf8", "-Werror=invalid-source-encoding"});
  text = checked_source(text, path.string());
  clang::Compiled compiled = clang::compile({path.string(), text}, for_clang, options.spirv.capabilities);
  compiled.log.erase(compiled.log.find_last_not_of('\n') + 1);
  const bool is_misencoded = compiled.log.find("encoding is not supported") != std::string::npos ||
                             compiled.log.find("illegal character encoding") != std::string::npos;
  if (compiled.words.empty()) fail("{}{}", compiled.log, is_misencoded ? "\nnote: save the file as UTF-8" : "");
  return std::move(compiled.words);
}

bool is_latte(std::string_view contents, const std::string& extension, const latte::Options& options) {
  const std::set<std::string> languages = {".glsl", ".hlsl", ".slang", ".spvasm", ".lw"};
  const bool is_text = languages.contains(extension) || kStageInfo.find(extension, &StageInfo::extension);
  const bool has_graphics_stage = options.kind && options.kind != latte::ProgramKind::compute;
  const bool may_be_bare = extension == ".bin" || (has_graphics_stage && !is_text);
  return latte::is_container(contents) || (may_be_bare && contents.find('\0') != std::string_view::npos);
}

// A file with an unknown extension is taken for GLSL. For these languages glslang's errors would be no help, so they
// get advice instead.
void refuse_other_languages(const std::filesystem::path& path, const std::string& extension) {
  // Describes a shading language that Lanewise does not read, and what to tell a user who gives a file in it.
  struct Language {
    std::set<std::string_view> extensions;
    std::string_view name;
    std::string_view advice;
  };
  static const std::vector<Language> kLanguages = {
      {{".wgsl"}, "WGSL", "make SPIR-V of it with `naga FILE.wgsl FILE.spv` or `tint FILE.wgsl -o FILE.spv`"},
      {{".metal", ".msl"},
       "Metal",
       "no compiler makes SPIR-V of it, so give the SPIR-V or the source that it came from"},
      {{".cu", ".cuh", ".hip", ".ptx"}, "CUDA or HIP", "make SPIR-V of it with chipStar, or port it to OpenCL C"},
      {{".clcpp"}, "C++ for OpenCL", "make SPIR-V of it with `clang -c --target=spirv64 FILE.clcpp -o FILE.spv`"},
      {{".rs"}, "Rust", "make SPIR-V of it with rust-gpu"},
      {{".zig"}, "Zig", "make SPIR-V of it with `zig build-obj -target spirv64-vulkan`"},
      {{".ll", ".bc"}, "LLVM IR", "make SPIR-V of it with llvm-spirv"},
      {{".dxil", ".dxbc", ".cso"}, "Direct3D's byte code", "give its HLSL, or make SPIR-V of that with `dxc -spirv`"},
  };
  for (const auto& [extensions, name, advice] : kLanguages) {
    if (extensions.contains(extension)) fail("{}: Lanewise does not read {}; {}", path.string(), name, advice);
  }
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
  if (extension == ".lw") return from_ir(as_text(contents, path.string()), path.string());

  if (extension == ".cl") {
    const std::vector<uint32_t> words = from_opencl_c(path, contents, options);
    return spirv::read(std::as_bytes(std::span(words)), options.spirv);
  }

  refuse_other_languages(path, extension);
  const SourceOptions source{
      path, options.spirv.entry_point, options.include_directories, options.definitions,
      options.spirv.stage ? options.spirv.stage : kStageInfo.find(extension, &StageInfo::extension)};
  if (extension == ".hlsl") return slang::read(contents, slang::Language::hlsl, source, options.spirv);
  if (extension == ".slang") return slang::read(contents, slang::Language::slang, source, options.spirv);
  const std::vector<uint32_t> words = compile_source(contents, source);
  return spirv::read(std::as_bytes(std::span(words)), options.spirv);
}

}  // namespace lanewise
