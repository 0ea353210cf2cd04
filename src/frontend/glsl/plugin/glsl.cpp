#include "frontend/glsl/plugin/glsl.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <cstring>
#include <deque>
#include <set>
#include <sstream>

#include "ir/limits.h"
#include "support/error.h"
#include "support/files.h"
#include "support/isolation.h"
#include "support/tokens.h"

namespace lanewise {
namespace {

constexpr size_t kMaxIncludeDepth = 64;
constexpr int kDefaultVersion = 450;
constexpr auto kRules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules | EShMsgDebugInfo);

// Deeply nested structs can take glslang exponential time, so it gets kLeastCompileTime, plus a second for every
// kTokensPerSecond tokens. Real shaders need about a hundredth of that time.
constexpr std::chrono::seconds kLeastCompileTime{3};
constexpr size_t kTokensPerSecond = 2000;

// Finds and reads the files that #include names. They stay in memory for as long as the includer does.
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

 private:
  IncludeResult* open(const std::filesystem::path& path, size_t depth) {
    if (depth > kMaxIncludeDepth) {
      fail("{}: includes nest deeper than the limit of {}", options_.path.string(), kMaxIncludeDepth);
    }
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return nullptr;
    const std::string& text = texts_.emplace_back(read_text(path));
    return &results_.emplace_back(path.string(), text.data(), text.size(), nullptr);
  }

  const SourceOptions& options_;
  std::deque<std::string> texts_;
  std::deque<IncludeResult> results_;
};

// Only the first error in the log is reported, because the later ones mostly follow from it.
[[noreturn]] void fail_with_first_error(const std::string& log, const std::string& name) {
  constexpr std::string_view kPrefix = "ERROR: ";
  std::istringstream lines(log);
  std::string line;
  while (std::getline(lines, line) && !line.starts_with(kPrefix)) {
  }
  std::string message = line.empty() ? log : line.substr(kPrefix.size());
  message.erase(message.find_last_not_of(" \n") + 1);
  // glslang's parser says "memory exhausted" when its stack is full, which would mislead the user.
  if (const size_t at = message.find("'' :  memory exhausted"); at != std::string::npos) {
    message = message.substr(0, at) + "this nests deeper than the parser's limit of 10000 open constructs";
  }
  if (message.starts_with(name + ":")) fail("{}", message);
  fail("{}: {}", name, message);
}

std::string preamble_of(const SourceOptions& options) {
  std::string preamble = "#extension GL_GOOGLE_include_directive : enable\n";
  for (const std::string& definition : options.definitions) {
    const size_t equals = std::min(definition.find('='), definition.size());
    preamble += fmt::format("#define {} {}\n", definition.substr(0, equals),
                            equals < definition.size() ? definition.substr(equals + 1) : "1");
  }
  return preamble;
}

constexpr PerStage<EShLanguage> kLanguages = {
    {Stage::compute, EShLangCompute},
    {Stage::kernel, EShLangCompute},
    {Stage::vertex, EShLangVertex},
    {Stage::fragment, EShLangFragment},
};

// Sets glslang up for one text. An object can either preprocess or compile, and only once.
class Compilation {
 public:
  Compilation(std::string_view text, const SourceOptions& options)
      : name_(options.path.string()),
        text_(text),
        preamble_(preamble_of(options)),
        includer_(options),
        shader_(kLanguages[options.stage.value_or(Stage::compute)]) {
    limits_.maxComputeWorkGroupSizeZ = kMaxInvocations;
    shader_.setStringsWithLengthsAndNames(&text_pointer_, nullptr, &name_pointer_, 1);
    // GLSL's `discard` ends the invocation. glslang would otherwise only demote it, and a loop after that may never
    // end.
    shader_.setDiscardIsTerminate(true);
    shader_.setSourceFile(name_pointer_);
    shader_.setPreamble(preamble_.c_str());
    shader_.setEntryPoint(options.entry_point.empty() ? "main" : options.entry_point.c_str());
    shader_.setSourceEntryPoint("main");
    shader_.setEnvInput(glslang::EShSourceGlsl, shader_.getStage(), glslang::EShClientVulkan, 100);
    shader_.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_3);
    shader_.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_6);
  }

  // Returns the text with its macros and includes expanded. Any error is left for compile() to report.
  std::string preprocess() {
    std::string expanded;
    shader_.preprocess(&limits_, kDefaultVersion, ENoProfile, false, false, kRules, &expanded, includer_);
    return expanded;
  }

  std::vector<uint32_t> compile() {
    if (!shader_.parse(&limits_, kDefaultVersion, false, kRules, includer_)) {
      fail_with_first_error(shader_.getInfoLog(), name_);
    }
    glslang::TProgram program;
    program.addShader(&shader_);
    if (!program.link(kRules) || !program.mapIO()) fail_with_first_error(program.getInfoLog(), name_);
    glslang::SpvOptions spirv_options;
    spirv_options.generateDebugInfo = true;
    std::vector<uint32_t> words;
    glslang::GlslangToSpv(*program.getIntermediate(shader_.getStage()), words, &spirv_options);
    return words;
  }

 private:
  std::string name_;
  std::string text_;
  std::string preamble_;
  // These two are members because glslang keeps their addresses.
  const char* text_pointer_ = text_.c_str();
  const char* name_pointer_ = name_.c_str();
  TBuiltInResource limits_ = *GetDefaultResources();
  Includer includer_;
  glslang::TShader shader_;
};

std::mutex glslang_mutex;

// glslang takes longer to declare the built-ins of a GLSL version than to compile most shaders. So they are declared
// once in this process, and every forked copy inherits them.
void declare_built_ins(std::string_view text) {
  constexpr size_t kLongestDirective = 32;
  text = text.substr(std::min(text.find("#version"), text.size()), kLongestDirective);
  const std::string directive(text.substr(0, text.find_first_of("\r\n/")));
  static std::set<std::string> declared;
  const std::scoped_lock lock(glslang_mutex);
  if (declared.empty() && !glslang::InitializeProcess()) internal_error("glslang did not start");
  if (declared.insert(directive).second) Compilation(directive + "\n", {}).preprocess();
}

}  // namespace

std::vector<uint32_t> compile_glsl(std::string_view text, const SourceOptions& options) {
  declare_built_ins(text);
  const std::string name = options.path.string();
  const std::string bytes = Isolation::run(name, glslang_mutex, [&](Isolation& isolation) {
    isolation.allow(kMaxPreprocessingTime, "expanding its macros");
    const std::string expanded = Compilation(text, options).preprocess();
    const std::vector<Token> tokens = tokenize(expanded);
    check_syntax_limits(tokens, text, name);
    isolation.allow(kLeastCompileTime + std::chrono::seconds(tokens.size() / kTokensPerSecond),
                    "compiling it with glslang");
    const std::vector<uint32_t> words = Compilation(text, options).compile();
    return std::string(reinterpret_cast<const char*>(words.data()), std::span(words).size_bytes());
  });
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

}  // namespace lanewise
