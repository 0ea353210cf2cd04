// Runs clang within limits on time and memory, and hands the LLVM IR that it makes to writer.h, for SPIR-V.

#include "frontend/clang/clang.h"

#include <fmt/ranges.h>
#include <llvm/Bitcode/BitcodeReader.h>

#include <csignal>

#include "frontend/clang/writer.h"
#include "support/error.h"
#include "support/isolation.h"
#include "support/own_files.h"
#include "support/process.h"
#include "support/text.h"
#include "support/tokens.h"

namespace lanewise::clang {
namespace {

// This folder does not exist. The headers that a program supplies in memory are shown to clang as files in it.
constexpr std::string_view kHeaderFolder = "/<headers>";

// The nesting of brackets is left unlimited here, because clang enforces a limit of its own on it.
constexpr SyntaxLimits kSyntaxLimits{.brackets = UINT32_MAX};
// clang gets this much time at first. A large program then gets a second for every kTokensPerSecond of its tokens.
constexpr std::chrono::seconds kLeastTime{5};
constexpr size_t kTokensPerSecond = 1000;
constexpr size_t kLargeOutputBytes = 1 << 20;

std::vector<std::string> fixed_arguments() {
  return {
      private_folder() / "lanewise-clang",
      "-resource-dir",
      private_folder() / "clang",
      "-triple",
      "spir64-unknown-unknown",
      "-x",
      "cl",
      "-cl-std=CL1.2",
      "-emit-llvm-bc",
      "-o",
      "-",
      "-finclude-default-header",
      "-fdeclare-opencl-builtins",
      "-D__OPENCL_VERSION__=300",
      // No pass runs, so the code keeps the source's structure. -O1 only makes clang emit inline functions' bodies.
      "-O1",
      "-disable-llvm-passes",
      "-disable-lifetime-markers",
      "-relaxed-aliasing",
      "-funroll-loops",
      // The process ends as soon as it has written its output.
      "-disable-free",
      // This is the least debug information that has lexical scopes, which loops.cpp needs.
      "-debug-info-kind=constructor",
      "-fdebug-compilation-dir=.",
      "-ferror-limit",
      "20",
      // Other compilers of OpenCL C only warn about these two mistakes, and existing programs rely on that.
      "-Wno-error=incompatible-pointer-types",
      "-Wno-error=int-conversion",
  };
}

// Returns the source's text after a #line directive, so that messages use its name.
std::string with_name(const Source& source) {
  std::string quoted;
  llvm::raw_string_ostream(quoted).write_escaped(source.name);
  return fmt::format("#line 1 \"{}\"\n{}", quoted, without_byte_order_mark(source.text));
}

[[noreturn]] void fail_with_signal(const Source& source, int signal, std::chrono::seconds max_time) {
  if (signal == SIGXCPU) fail("{}: clang exceeds the limit of {} seconds", source.name, max_time.count());
  fail("{}: clang crashed with signal {}, or exceeds the limit of {} MiB of stack or {} MiB of memory", source.name,
       signal, Process::kStackBytes >> 20, kMaxCompilerBytes >> 20);
}

// Runs clang, and fails if the source exceeds the limits on syntax or time. Only the preprocessed text shows whether
// macros expand past a limit, and whether the program is large enough to deserve more time. Preprocessing first would
// slow every build, so it is done only after a build that crashes, times out or gives a large output.
Process::Ending run_within_limits(const Process& clang, const Source& source) {
  check_syntax_limits(tokenize(source.text), source.text, source.name, kSyntaxLimits);
  const std::string input = with_name(source);
  Process::Ending ending = clang.run(input, kLeastTime);
  if (ending.signal == 0 && ending.output.size() < kLargeOutputBytes) return ending;

  Process preprocessor = clang;
  std::ranges::replace(preprocessor.arguments, std::string("-emit-llvm-bc"), std::string("-E"));
  const Process::Ending expanded = preprocessor.run(input, kMaxPreprocessingTime);
  const std::vector<Token> tokens = expanded.signal == 0 ? tokenize(expanded.output) : std::vector<Token>();
  check_syntax_limits(tokens, source.text, source.name, kSyntaxLimits);
  if (ending.signal == 0) return ending;
  const std::chrono::seconds deserved(tokens.size() / kTokensPerSecond);
  if (ending.signal != SIGXCPU || deserved <= kLeastTime) fail_with_signal(source, ending.signal, kLeastTime);
  ending = clang.run(input, deserved);
  if (ending.signal != 0) fail_with_signal(source, ending.signal, deserved);
  return ending;
}

}  // namespace

Compiled compile(const Source& source, const Options& options, const Capabilities& capabilities) {
  Process process{fixed_arguments()};
  std::ranges::copy(extension_arguments(capabilities), std::back_inserter(process.arguments));
  if (!source.headers.empty()) process.arguments.push_back(fmt::format("-I{}", kHeaderFolder));
  for (const auto& [name, text] : source.headers) {
    process.arguments.emplace_back("-remap-file");
    process.arguments.push_back(fmt::format("{}/{};{}", kHeaderFolder, name, process.add_file(text)));
  }
  process.arguments.insert(process.arguments.end(), options.arguments.begin(), options.arguments.end());
  Compiled compiled;
  try {
    Process::Ending ending = run_within_limits(process, source);
    compiled.log = std::move(ending.errors);
    if (ending.output.empty()) return compiled;
    llvm::LLVMContext context;
    auto module = llvm::parseBitcodeFile({ending.output, source.name}, context);
    if (!module) fail("{}: clang's output cannot be read: {}", source.name, llvm::toString(module.takeError()));
    compiled.words = write_spirv(**module, options.may_contract);
  } catch (const InputError& error) {
    compiled.log += fmt::format("error: {}\n", error.what());
  }
  return compiled;
}

}  // namespace lanewise::clang
