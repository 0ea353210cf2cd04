#include "rdna/llvm_tools.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstring>

#include "support/process.h"

namespace lanewise::rdna {

std::string label_of(const Gpu& gpu) { return fmt::format("{}_wave{}", name_of(gpu.chip), gpu.wave_size); }

std::string run_llvm(std::string_view tool, std::vector<std::string> arguments, std::string_view input) {
  arguments.insert(arguments.begin(), fmt::format("{}/{}", LANEWISE_LLVM_TOOLS, tool));
  Process::Ending ending = Process{.arguments = std::move(arguments)}.run(input);
  EXPECT_EQ(ending.signal, 0) << tool;
  EXPECT_TRUE(ending.errors.empty()) << ending.errors.substr(0, 4000);
  return std::move(ending.output);
}

std::string run_llvm(std::string_view tool, const Gpu& gpu, std::vector<std::string> arguments,
                     std::string_view input) {
  arguments.push_back(fmt::format("--{}=amdgcn-amd-amdhsa", tool == "llc" ? "mtriple" : "triple"));
  arguments.push_back(fmt::format("--mcpu={}", name_of(gpu.chip)));
  arguments.push_back(fmt::format("--mattr=+wavefrontsize{}", gpu.wave_size));
  return run_llvm(tool, std::move(arguments), input);
}

std::string llvm_object(std::string_view assembly, const Gpu& gpu) {
  return run_llvm("llvm-mc", gpu, {"-filetype=obj"}, assembly);
}

std::vector<uint32_t> llvm_section(std::string_view object, const std::string& name) {
  const std::string bytes = run_llvm("llvm-objcopy", {"--dump-section=" + name + "=-", "-", "/dev/null"}, object);
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  return words;
}

}  // namespace lanewise::rdna
