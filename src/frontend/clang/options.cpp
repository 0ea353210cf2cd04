// Turns OpenCL's build options into arguments for clang.

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include "frontend/clang/clang.h"
#include "support/error.h"

namespace lanewise::clang {
namespace {

// Says whether a flag is dropped, is passed on to clang, or is passed on and also allows contraction.
enum class Effect : uint8_t { none, passed_on, contracts };

// Lists the accepted flags. A flag has Effect::none if it allows a shortcut that Lanewise does not take, or asks for
// what Lanewise always does.
const std::map<std::string_view, Effect> kFlags = {
    {"-w", Effect::passed_on},
    {"-Werror", Effect::passed_on},
    {"-cl-std=CL1.0", Effect::passed_on},
    {"-cl-std=CL1.1", Effect::passed_on},
    {"-cl-std=CL1.2", Effect::passed_on},
    {"-cl-std=CL2.0", Effect::passed_on},
    {"-cl-std=CL3.0", Effect::passed_on},
    {"-cl-single-precision-constant", Effect::passed_on},
    {"-cl-finite-math-only", Effect::passed_on},
    {"-cl-mad-enable", Effect::contracts},
    {"-cl-unsafe-math-optimizations", Effect::contracts},
    {"-cl-fast-relaxed-math", Effect::contracts},
    {"-g", Effect::none},
    {"-cl-denorms-are-zero", Effect::none},
    {"-cl-fp32-correctly-rounded-divide-sqrt", Effect::none},
    {"-cl-kernel-arg-info", Effect::none},
    {"-cl-no-signed-zeros", Effect::none},
    {"-cl-no-subgroup-ifp", Effect::none},
    {"-cl-opt-disable", Effect::none},
    {"-cl-strict-aliasing", Effect::none},
    {"-cl-uniform-work-group-size", Effect::none},
};

}  // namespace

Options Options::parse(std::string_view text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  Options options;
  for (size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i];
    if (word == "-D" || word == "-I" || word == "-U") {
      ++i;
      if (i == words.size() || *words[i] == '\0') fail("the option {} has nothing after it", word);
      word += words[i];
    }
    const auto flag = kFlags.find(word);
    if (flag == kFlags.end() && !word.starts_with("-D") && !word.starts_with("-I") && !word.starts_with("-U")) {
      fail("the option '{}' is unknown", word);
    }
    const Effect effect = flag != kFlags.end() ? flag->second : Effect::passed_on;
    options.may_contract |= effect == Effect::contracts;
    if (effect != Effect::none) options.arguments.push_back(std::move(word));
  }
  return options;
}

}  // namespace lanewise::clang
