#include "frontend/glsl/source.h"

#include <dlfcn.h>

#include "frontend/glsl/plugin/plugin.h"
#include "support/error.h"
#include "support/files.h"
#include "support/shared_library.h"

namespace lanewise {
namespace {

// Chooses where the plugin's symbols are looked up first. If the host program exports a glslang of its own, the plugin
// must prefer its own libraries, so that the two copies do not mix. Otherwise the program's symbols come first, as
// usual, which lets a program replace operator new.
SharedLibrary::Prefer preference() {
  const bool has_other_glslang = dlsym(RTLD_DEFAULT, "ShInitialize") != nullptr;
  return has_other_glslang ? SharedLibrary::Prefer::library : SharedLibrary::Prefer::process;
}

const KhronosPlugin& plugin() {
  static const SharedLibrary kLibrary("liblanewise_khronos.so", "GLSL and SPIR-V text", preference());
  return *kLibrary.find<decltype(lanewise_khronos_plugin)>("lanewise_khronos_plugin")();
}

}  // namespace

std::string_view checked_source(std::string_view contents, const std::string& name) {
  const std::string_view text = as_text(contents, name);
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) fail("{}: the file is empty", name);
  return text;
}

void check_definition(const std::string& definition) {
  if (definition.empty() || definition.starts_with('=') || definition.find_first_of("\r\n") != std::string::npos) {
    fail("the definition '{}' is not NAME or NAME=VALUE on one line", definition);
  }
}

std::vector<uint32_t> compile_source(std::string_view contents, const SourceOptions& options) {
  const std::string name = options.path.string();
  const std::string_view text = checked_source(contents, name);
  if (extension_of(options.path) == ".spvasm") return plugin().assemble(text, name);
  for (const std::string& definition : options.definitions) check_definition(definition);
  return plugin().compile_glsl(text, options);
}

std::string disassemble_spirv(std::span<const uint32_t> words) { return plugin().disassemble(words); }

}  // namespace lanewise
