#include "frontend/glsl/source.h"

#include <spirv-tools/libspirv.hpp>

#include "frontend/glsl/glsl.h"
#include "support/error.h"
#include "support/files.h"

namespace lanewise {
namespace {

std::vector<uint32_t> assemble(std::string_view text, const std::string& name) {
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  std::string problem;
  tools.SetMessageConsumer([&](auto, const char*, const spv_position_t& at, const char* message) {
    problem = fmt::format("{}:{}:{}: {}", name, at.line + 1, at.column + 1, message);
  });
  std::vector<uint32_t> words;
  if (!tools.Assemble(text.data(), text.size(), &words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS)) {
    fail("{}", problem);
  }
  return words;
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
  return extension_of(options.path) == ".spvasm" ? assemble(text, name) : compile_glsl(text, options);
}

}  // namespace lanewise
