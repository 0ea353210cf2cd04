#include "xe/intel_tools.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "support/files.h"
#include "support/process.h"
#include "target/machine/object/elf.h"
#include "target/xe/isa/disassemble.h"
#include "target/xe/isa/fields.h"

namespace lanewise::xe {
namespace {

// The tools read only named files, so the standard input is passed by name.
constexpr const char* kInput = "/dev/stdin";

std::string run(std::vector<std::string> arguments, std::string_view input) {
  const Process process{.arguments = std::move(arguments)};
  Process::Ending ending = process.run(input);
  EXPECT_EQ(ending.signal, 0) << process.arguments[0];
  // iga64 has warnings that its own option does not turn off.
  const bool may_warn = std::ranges::count(process.arguments, "-Wnone") != 0;
  EXPECT_TRUE(may_warn ? ending.errors.find("error") == std::string::npos : ending.errors.empty())
      << ending.errors.substr(0, 1000);
  return std::move(ending.output);
}

std::string run_iga(std::vector<std::string> options, Chip chip, std::string_view input) {
  options.insert(options.begin(), {LANEWISE_IGA64, kInput, fmt::format("-p={}", info(chip).iga_platform)});
  return run(std::move(options), input);
}

}  // namespace

std::string label_of(const Gpu& gpu) { return fmt::format("{}_simd{}", name_of(gpu.chip), gpu.width); }

std::vector<std::byte> iga_assemble(std::string_view assembly, Chip chip, std::vector<std::string> options) {
  options.emplace_back("-a");
  const std::string code = run_iga(std::move(options), chip, assembly);
  const auto bytes = std::as_bytes(std::span(code));
  return {bytes.begin(), bytes.end()};
}

std::string iga_disassemble(std::span<const std::byte> code, Chip chip, std::vector<std::string> options) {
  options.insert(options.end(), {"-d", "-Xprint-hex-floats", "-Xno-print-bfnexprs"});
  return run_iga(std::move(options), chip, elf::bytes_of(code));
}

std::string iga_describe(const Message& message, Chip chip) {
  const uint32_t extended =
      message.extended | (chip == Chip::tgl ? message.second_length << fields::kSecondLengthShift : 0);
  const std::string report =
      run({LANEWISE_IGA64, fmt::format("-p={}", info(chip).iga_platform), "-Xdsd",
           std::string(fields::kUnitNames[static_cast<size_t>(message.unit)]),
           message.extended_in_a0 ? fmt::format("a0.{}", *message.extended_in_a0) : fmt::format("{:#x}", extended),
           fmt::format("{:#x}", message.descriptor)},
          "");
  const size_t start = report.find("\n\n") + 2;
  return report.substr(start, report.find('\n', start) - start);
}

std::vector<std::string> instructions_in(std::string_view listing) {
  std::vector<std::string> instructions;
  std::istringstream lines{std::string(listing)};
  for (std::string line; std::getline(lines, line);) {
    std::string text;
    for (const char character : std::string_view(line).substr(0, line.find("//"))) {
      if (character != ' ' || (!text.empty() && text.back() != ' ')) text += character;
    }
    if (text.ends_with(' ')) text.pop_back();
    if (!text.empty() && !text.ends_with(':')) instructions.push_back(std::move(text));
  }
  return instructions;
}

std::string ocloc_compile(std::string_view source, Chip chip, const std::string& options) {
  // Given "dg2", ocloc would compile for an early stepping, which reaches buffers through HDC.
  const char* const device = chip == Chip::tgl ? "tgllp" : "acm-g10";
  const std::filesystem::path folder = fmt::format("{}ocloc-{}", testing::TempDir(), getpid());
  const std::string report =
      run({LANEWISE_OCLOC, "compile", "-q", "-file", kInput, "-device", device, "-options", options, "--format",
           "zebin", "-output_no_suffix", "-output", "kernels", "-out_dir", folder},
          source);
  EXPECT_TRUE(std::filesystem::exists(folder / "kernels")) << report;
  std::string zebin = read_file(folder / "kernels");
  std::filesystem::remove_all(folder);
  return zebin;
}

std::string ocloc_validate(std::string_view zebin) {
  std::string report = run({LANEWISE_OCLOC, "validate", "-file", kInput}, zebin);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "Binary is VALID", report);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "problems", report);
  return report;
}

}  // namespace lanewise::xe
