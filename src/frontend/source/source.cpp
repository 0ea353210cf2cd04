#include "frontend/source/source.h"

#include <glslang/MachineIndependent/localintermediate.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <deque>
#include <glslang/SPIRV/spirv.hpp>
#include <span>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>
#include <sstream>

#include "ir/limits.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace lanewise {
namespace {

constexpr size_t kMaxIncludeDepth = 64;
constexpr int kDefaultGlslVersion = 450;

class Includer final : public glslang::TShader::Includer {
 public:
  explicit Includer(const SourceOptions& options) : options_(options) {}

  IncludeResult* includeLocal(const char* name, const char* includer, size_t depth) override {
    return open(std::filesystem::path(includer).parent_path() / name, depth);
  }

  IncludeResult* includeSystem(const char* name, const char* /*includer*/, size_t depth) override {
    for (const std::filesystem::path& directory : options_.include_directories) {
      if (IncludeResult* found = open(directory / name, depth)) return found;
    }
    return nullptr;
  }

  void releaseInclude(IncludeResult* /*result*/) override {}

  bool went_too_deep() const { return went_too_deep_; }

 private:
  IncludeResult* open(const std::filesystem::path& path, size_t depth) {
    went_too_deep_ |= depth > kMaxIncludeDepth;
    std::error_code ignored;
    if (went_too_deep_ || !std::filesystem::is_regular_file(path, ignored)) return nullptr;
    const std::string& text = texts_.emplace_back(without_byte_order_mark(read_file(path)));
    return &results_.emplace_back(path.string(), text.data(), text.size(), nullptr);
  }

  const SourceOptions& options_;
  std::deque<std::string> texts_;
  std::deque<IncludeResult> results_;
  bool went_too_deep_ = false;
};

// The later ones mostly follow from it.
[[noreturn]] void fail_with_first_error(const std::string& log, const std::string& name) {
  constexpr std::string_view kPrefix = "ERROR: ";
  std::istringstream lines(log);
  std::string line;
  while (std::getline(lines, line) && !line.starts_with(kPrefix)) {
  }
  std::string message = line.empty() ? log : line.substr(kPrefix.size());
  message.erase(message.find_last_not_of(" \n") + 1);
  if (message.starts_with(name + ":")) fail("{}", message);
  fail("{}: {}", name, message);
}

std::string preamble_of(const SourceOptions& options) {
  std::string preamble = options.language == Language::glsl ? "#extension GL_GOOGLE_include_directive : enable\n" : "";
  for (const std::string& definition : options.definitions) {
    const size_t equals = std::min(definition.find('='), definition.size());
    check_definition(definition);
    preamble += fmt::format("#define {} {}\n", definition.substr(0, equals),
                            equals < definition.size() ? definition.substr(equals + 1) : "1");
  }
  return preamble;
}

// glslang's HLSL passes buffers around as values, and leaves it to these passes to make that valid.
void legalize(std::vector<uint32_t>& words, const std::string& name) {
  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
  std::string problem;
  optimizer.SetMessageConsumer([&](auto, const char*, const auto&, const char* message) { problem = message; });
  optimizer.RegisterLegalizationPasses();
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  options.set_preserve_spec_constants(true);
  if (!optimizer.Run(words.data(), words.size(), &words, options)) fail("{}: {}", name, problem);
}

// HLSL's WavePrefix functions all leave out the lane's own value, but glslang includes it.
void make_scans_exclusive(std::span<uint32_t> words) {
  constexpr size_t kHeaderWords = 5;
  constexpr size_t kGroupOperation = 4;
  constexpr std::array kScans = {spv::OpGroupNonUniformIAdd, spv::OpGroupNonUniformFAdd, spv::OpGroupNonUniformIMul,
                                 spv::OpGroupNonUniformFMul, spv::OpGroupNonUniformBallotBitCount};
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
    if (std::ranges::count(kScans, words[at] & spv::OpCodeMask) == 0) continue;
    uint32_t& operation = words[at + kGroupOperation];
    if (operation == spv::GroupOperationInclusiveScan) operation = spv::GroupOperationExclusiveScan;
  }
}

std::vector<uint32_t> run_glslang(std::string_view text, const SourceOptions& options) {
  static const bool kIsInitialized = glslang::InitializeProcess();
  if (!kIsInitialized) internal_error("glslang did not start");
  const bool is_hlsl = options.language == Language::hlsl;
  const std::string name = options.path.string();
  const std::string preamble = preamble_of(options);
  const std::array strings = {text.data()};  // NOLINT(bugprone-suspicious-stringview-data-usage): see lengths
  const std::array lengths = {static_cast<int>(text.size())};
  const std::array names = {name.c_str()};

  const EShLanguage stage =
      std::array{EShLangCompute, EShLangCompute, EShLangVertex, EShLangFragment}[static_cast<size_t>(options.stage)];
  glslang::TShader shader(stage);
  shader.setStringsWithLengthsAndNames(strings.data(), lengths.data(), names.data(), 1);
  shader.setPreamble(preamble.c_str());
  shader.setEntryPoint(options.entry_point.c_str());
  if (!is_hlsl) shader.setSourceEntryPoint("main");
  shader.setAutoMapBindings(is_hlsl);
  shader.setAutoMapLocations(is_hlsl);
  shader.setEnvInput(is_hlsl ? glslang::EShSourceHlsl : glslang::EShSourceGlsl, stage, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_3);
  // glslang declares HLSL's buffers in a way that later versions forbid.
  shader.setEnvTarget(glslang::EShTargetSpv, is_hlsl ? glslang::EShTargetSpv_1_3 : glslang::EShTargetSpv_1_6);

  TBuiltInResource limits = *GetDefaultResources();
  limits.maxComputeWorkGroupSizeZ = kMaxInvocations;
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules | EShMsgDebugInfo |
                                              (is_hlsl ? EShMsgReadHlsl | EShMsgHlslOffsets : 0));
  Includer includer(options);
  if (!shader.parse(&limits, kDefaultGlslVersion, false, rules, includer)) {
    if (includer.went_too_deep()) fail("{}: includes nest deeper than the limit of {}", name, kMaxIncludeDepth);
    fail_with_first_error(shader.getInfoLog(), name);
  }
  glslang::TProgram program;
  program.addShader(&shader);
  const bool is_linked = program.link(rules) && program.mapIO();
  // For HLSL, this is only a warning.
  if (std::string_view(program.getInfoLog()).find("Entry point not found") != std::string_view::npos) {
    fail("{}: there is no entry point '{}'", name, options.entry_point);
  }

  if (!is_linked) fail_with_first_error(program.getInfoLog(), name);

  glslang::TIntermediate& tree = *program.getIntermediate(stage);
  tree.setSourceFile(name.c_str());
  glslang::SpvOptions spirv_options;
  spirv_options.generateDebugInfo = true;
  std::vector<uint32_t> words;
  glslang::GlslangToSpv(tree, words, &spirv_options);
  if (is_hlsl) {
    legalize(words, name);
    make_scans_exclusive(words);
  }
  return words;
}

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

void check_is_text(std::string_view text, const std::string& name) {
  if (without_byte_order_mark(text).find_first_not_of(" \t\r\n") == std::string_view::npos)
    fail("{}: the file is empty", name);
  if (const size_t zero = text.find('\0'); zero != std::string_view::npos) {
    fail("{}: byte {}: this is neither SPIR-V nor UTF-8 text", name, zero);
  }
}

void check_definition(const std::string& definition) {
  if (definition.empty() || definition.starts_with('=') || definition.find_first_of("\r\n") != std::string::npos) {
    fail("the definition '{}' is not NAME or NAME=VALUE on one line", definition);
  }
}

std::vector<uint32_t> compile_source(std::string_view text, const SourceOptions& options) {
  const std::string name = options.path.string();
  check_is_text(text, name);
  text = without_byte_order_mark(text);
  return options.language == Language::spirv_text ? assemble(text, name) : run_glslang(text, options);
}

}  // namespace lanewise
