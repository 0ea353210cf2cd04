#include "frontend/clang/clang.h"

#include <fmt/ranges.h>
#include <llvm/Bitcode/BitcodeReader.h>

#include <csignal>

#include "frontend/clang/writer.h"
#include "support/error.h"
#include "support/isolation.h"
#include "support/process.h"
#include "support/text.h"
#include "support/tokens.h"

namespace lanewise::clang {
namespace {

// No such folder exists: clang is told that the files of the headers are there.
constexpr std::string_view kHeaderFolder = "/<headers>";

std::vector<std::string> fixed_arguments() {
  return {
      LANEWISE_CLANG,
      "-cc1",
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
      // Unoptimised code keeps the source's structure. The level only makes clang give the bodies of inline functions.
      "-O1",
      "-disable-llvm-passes",
      "-disable-lifetime-markers",
      "-relaxed-aliasing",
      "-funroll-loops",
      "-debug-info-kind=line-tables-only",
      "-fdebug-compilation-dir=.",
      "-ferror-limit",
      "20",
      // Other compilers of OpenCL C take these as warnings, and programs rely on that.
      "-Wno-error=incompatible-pointer-types",
      "-Wno-error=int-conversion",
  };
}

std::string with_name(const Source& source) {
  std::string quoted;
  llvm::raw_string_ostream(quoted).write_escaped(source.name);
  return fmt::format("#line 1 \"{}\"\n{}", quoted, without_byte_order_mark(source.text));
}

// clang has a limit of its own on brackets, which it counts after preprocessing.
std::string excess_in(const Source& source) {
  try {
    check_syntax_limits(tokenize(source.text), source.text, source.name, {.brackets = UINT32_MAX});
    return "";
  } catch (const InputError& error) {
    return fmt::format("error: {}\n", error.what());
  }
}

std::string cause_of_ending(const Process& process, int signal) {
  if (signal == SIGXCPU) return fmt::format("clang exceeds the limit of {} seconds", process.max_time.count());
  return fmt::format("clang crashed with signal {}, or exceeds the limit of {} MiB of stack or {} MiB of memory",
                     signal, Process::kStackBytes >> 20, kMaxCompilerBytes >> 20);
}

}  // namespace

Compiled compile(const Source& source, const Options& options, const Capabilities& capabilities) {
  if (std::string excess = excess_in(source); !excess.empty()) return {.log = std::move(excess)};
  Process process{fixed_arguments()};
  std::ranges::copy(extension_arguments(capabilities), std::back_inserter(process.arguments));
  if (!source.headers.empty()) process.arguments.push_back(fmt::format("-I{}", kHeaderFolder));
  for (const auto& [name, text] : source.headers) {
    process.arguments.emplace_back("-remap-file");
    process.arguments.push_back(fmt::format("{}/{};{}", kHeaderFolder, name, process.add_file(text)));
  }
  process.arguments.insert(process.arguments.end(), options.arguments.begin(), options.arguments.end());
  Process::Ending ending = process.run(with_name(source));
  Compiled compiled{.log = std::move(ending.errors)};
  if (ending.signal != 0)
    compiled.log += fmt::format("{}: error: {}\n", source.name, cause_of_ending(process, ending.signal));
  if (ending.signal != 0 || ending.output.empty()) return compiled;

  llvm::LLVMContext context;
  auto module = llvm::parseBitcodeFile({ending.output, source.name}, context);
  try {
    if (!module) fail("{}: clang's output cannot be read: {}", source.name, llvm::toString(module.takeError()));
    compiled.words = write_spirv(**module, options.may_contract);
  } catch (const InputError& error) {
    compiled.log += fmt::format("error: {}\n", error.what());
  }
  return compiled;
}

}  // namespace lanewise::clang
