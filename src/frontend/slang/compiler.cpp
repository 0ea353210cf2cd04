#include "frontend/slang/compiler.h"

#include <slang.h>

#include <cstring>
#include <regex>

#include "frontend/slang/dialect.h"
#include "frontend/slang/files.h"
#include "support/error.h"
#include "support/isolation.h"
#include "support/shared_library.h"
#include "support/text.h"
#include "support/tokens.h"

namespace lanewise::slang {
namespace {

// These limits are lower than GLSL's, because Slang's time grows with the square of an expression's length.
constexpr SyntaxLimits kSyntaxLimits{.operators = 1 << 13, .statements = 1 << 10, .arguments = 1 << 13};
// A compilation may take kLeastHlslTime for HLSL or kLeastSlangTime for a .slang file, plus a second for every
// kTokensPerSecond tokens. A .slang file is allowed more time because the modules that it imports are not counted among
// its tokens, and automatic differentiation of a large module takes many seconds.
constexpr std::chrono::seconds kLeastHlslTime{8};
constexpr std::chrono::seconds kLeastSlangTime{120};
constexpr size_t kTokensPerSecond = 500;
constexpr std::string_view kOnlyPreprocess = "-E";

// Holds Slang's library and its session. Everything else that Slang allocates lives in the forked process that
// Isolation makes, so nothing in this file releases it.
struct Library {
  // The optimiser's library is loaded too, because Slang asks for it even when optimisation is off.
  SharedLibrary optimizer{LANEWISE_SLANG_OPTIMIZER, "HLSL and Slang"};
  SharedLibrary compiler{LANEWISE_SLANG_COMPILER, "HLSL and Slang"};
  decltype(&spCreateCompileRequest) create_request =
      compiler.find<decltype(spCreateCompileRequest)>("spCreateCompileRequest");
  decltype(&slang_createBlob) create_blob = compiler.find<decltype(slang_createBlob)>("slang_createBlob");
  decltype(&spReflection_ToJson) reflect = compiler.find<decltype(spReflection_ToJson)>("spReflection_ToJson");
  SlangSession* session = compiler.find<decltype(spCreateSession)>("spCreateSession")(nullptr);
};

// Collects what Slang prints, which is how it returns preprocessed text.
class Writer final : public Uncounted<ISlangWriter> {
 public:
  char* beginAppendBuffer(size_t size) noexcept override {
    buffer_.resize(size);
    return buffer_.data();
  }
  SlangResult endAppendBuffer(char* characters, size_t size) noexcept override { return write(characters, size); }
  SlangResult write(const char* characters, size_t size) noexcept override {
    text.append(characters, size);
    return SLANG_OK;
  }
  void flush() noexcept override {}
  SlangBool isConsole() noexcept override { return false; }
  SlangResult setMode(SlangWriterMode /*mode*/) noexcept override { return SLANG_OK; }

  std::string text;

 private:
  std::string buffer_;
};

// Reports the first error in Slang's machine-readable log. Each line of the log has these fields, separated by tabs: a
// code, a severity, a file, a line, three more numbers and a message. A line whose severity is `span` adds details to
// the line before it.
[[noreturn]] void fail_with_first_error(std::string_view log, const std::string& name) {
  // Gives the positions of the fields in a line of the compiler's diagnostics.
  enum Field : uint8_t { severity = 1, file, line, message = 7 };
  std::string error;
  for (const std::string_view row : split(log, '\n')) {
    const std::vector<std::string_view> fields = split(row, '\t');
    if (fields.size() <= message) continue;
    if (!error.empty()) {
      if (fields[severity] == "span" && !fields[message].empty()) error += fmt::format(": {}", fields[message]);
      break;
    }
    if (fields[severity].find("error") == std::string_view::npos) continue;
    const std::string place = fields[file].empty() ? name : fmt::format("{}:{}", fields[file], fields[line]);
    error = fmt::format("{}: {}", place, fields[message]);
  }
  if (error.empty()) fail("{}: Slang failed: {}", name, log.substr(0, log.find('\n')));
  fail("{}", error);
}

// Sets up and makes one run of Slang's compiler.
class Request {
 public:
  Request(const Library& library, const std::vector<std::string>& arguments, Language language,
          const SourceOptions& options)
      : library_(library),
        name_(options.path.string()),
        files_(library.create_blob, std::ranges::count(arguments, kOnlyPreprocess) != 0),
        request_(*library.create_request(library.session)) {
    request_.setFileSystem(&files_);
    std::vector<const char*> words = {"-target", "spirv", "-enable-machine-readable-diagnostics"};
    for (const std::string& argument : arguments) words.push_back(argument.c_str());
    check(request_.processCommandLineArguments(words.data(), static_cast<int>(words.size())));
    request_.setWriter(SLANG_WRITER_CHANNEL_STD_OUTPUT, &output_);
    for (const std::filesystem::path& folder : options.include_directories) request_.addSearchPath(folder.c_str());
    // HLSL is compiled as Slang too. Slang's mode for HLSL differs only in letting a loop's variable outlive the loop,
    // which makes two loops over `i` clash.
    unit_ = request_.addTranslationUnit(SLANG_SOURCE_LANGUAGE_SLANG, options.path.stem().c_str());
    std::map<std::string, std::string> macros = language == Language::hlsl ? hlsl_macros() : decltype(macros)();
    for (const std::string& definition : options.definitions) {
      check_definition(definition);
      const size_t equals = definition.find('=');
      macros[definition.substr(0, equals)] = equals != std::string::npos ? definition.substr(equals + 1) : "1";
    }
    for (const auto& [name, value] : macros) request_.addPreprocessorDefine(name.c_str(), value.c_str());
  }

  void add_source(const std::string& name, std::string_view text) {
    request_.addTranslationUnitSourceString(unit_, name.c_str(), std::string(text).c_str());
  }

  void add_entry_point(const std::string& name, std::optional<Stage> stage) {
    constexpr PerStage<SlangStage> kSlangStages = {
        {Stage::compute, SLANG_STAGE_COMPUTE},
        {Stage::kernel, SLANG_STAGE_COMPUTE},
        {Stage::vertex, SLANG_STAGE_VERTEX},
        {Stage::fragment, SLANG_STAGE_FRAGMENT},
    };
    request_.addEntryPoint(unit_, name.c_str(), stage ? kSlangStages[*stage] : SLANG_STAGE_NONE);
  }

  // Compiles the sources, and returns what Slang printed.
  std::string run() {
    check(request_.compile());
    return std::move(output_.text);
  }

  std::vector<uint8_t> code() {
    ISlangBlob* blob = nullptr;
    if (SLANG_FAILED(request_.getTargetCodeBlob(0, &blob)) || blob == nullptr)
      fail("{}: there is no entry point", name_);
    const auto* bytes = static_cast<const uint8_t*>(blob->getBufferPointer());
    return {bytes, bytes + blob->getBufferSize()};
  }

  Json reflection() {
    ISlangBlob* blob = nullptr;
    check(library_.reflect(request_.getReflection(), &request_, &blob));
    const std::string text(static_cast<const char*>(blob->getBufferPointer()), blob->getBufferSize());
    // The JSON quotes the shader's strings with C's escapes, some of which are not valid JSON. Nothing here needs those
    // strings, so the escapes are replaced.
    return Json::parse(std::regex_replace(text, std::regex(R"(\\.)"), "?"));
  }

 private:
  void check(SlangResult result) {
    files_.rethrow_failure();
    if (SLANG_FAILED(result)) fail_with_first_error(request_.getDiagnosticOutput(), name_);
  }

  const Library& library_;
  std::string name_;
  Files files_;
  Writer output_;
  ::slang::ICompileRequest& request_;
  int unit_ = 0;
};

// Does the work of `compile` inside the forked copy. The source is first preprocessed alone, so that its tokens can be
// checked against the limits and searched for what needs special handling.
Json compile_here(const Library& library, Isolation& isolation, std::string_view text, Language language,
                  const SourceOptions& options) {
  const std::string name = options.path.string();
  isolation.allow(kMaxPreprocessingTime, "expanding its macros");
  Request preprocessing(library, {std::string(kOnlyPreprocess)}, language, options);
  preprocessing.add_source(name, with_visible_pragmas(text));
  const std::string expanded = preprocessing.run();
  const std::vector<Token> tokens = tokenize(expanded);
  check_syntax_limits(tokens, text, name, kSyntaxLimits);

  const bool is_hlsl = language == Language::hlsl;
  if (is_hlsl) refuse_casts_that_fill(tokens, name);
  isolation.allow((is_hlsl ? kLeastHlslTime : kLeastSlangTime) + std::chrono::seconds(tokens.size() / kTokensPerSecond),
                  "compiling it with Slang");
  std::vector<std::string> arguments = {
      "-O0", "-g1", "-whole-program", "-fvk-use-entrypoint-name",
      is_hlsl && has_row_major_matrices(tokens, name) ? "-matrix-layout-row-major" : "-matrix-layout-column-major"};
  if (is_hlsl) arguments.emplace_back("-unscoped-enum");
  Request request(library, arguments, language, options);
  request.add_source(name, text);
  if (is_hlsl) request.add_source("<HLSL>", hlsl_declarations(tokens));
  // Slang itself finds the entry points that have the attribute [shader("...")], and their stages.
  const bool has_attributes = mentions(tokens, {"[", "shader", "("});
  if (!has_attributes || !options.entry_point.empty() || mentions(tokens, {"main"})) {
    request.add_entry_point(options.entry_point.empty() ? "main" : options.entry_point,
                            has_attributes ? options.stage : options.stage.value_or(Stage::compute));
  }
  request.run();
  return {{"code", Json::binary(request.code())}, {"reflection", request.reflection()}, {"expanded", expanded}};
}

}  // namespace

Compiled compile(std::string_view text, Language language, const SourceOptions& options) {
  // Once the library is loaded, only forked copies call Slang, so the mutex that Isolation asks for has nothing to
  // guard.
  static const Library kLibrary;
  static std::mutex mutex;
  Json result = Json::from_cbor(Isolation::run(options.path.string(), mutex, [&](Isolation& isolation) {
    std::string bytes;
    Json::to_cbor(compile_here(kLibrary, isolation, text, language, options), bytes);
    return bytes;
  }));
  const std::vector<uint8_t>& code = result["code"].get_binary();
  std::vector<uint32_t> words(code.size() / sizeof(uint32_t));
  std::memcpy(words.data(), code.data(), std::span(words).size_bytes());
  return {std::move(words), std::move(result["reflection"]), result["expanded"].get<std::string>()};
}

}  // namespace lanewise::slang
