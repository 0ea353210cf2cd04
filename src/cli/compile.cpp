// lanewise compile

#include <chrono>
#include <nlohmann/json.hpp>

#include "backend/cpu/backend.h"
#include "backend/rdna/backend.h"
#include "backend/rdna/isa/encoding.h"
#include "cli/commands.h"
#include "ir/text.h"
#include "support/error.h"
#include "support/files.h"

namespace lanewise::cli {
namespace {

struct Compiled {
  std::string code;
  size_t instructions = 0;
  size_t spills = 0;
};

Compiled compile_shader(spirv::Shader& shader, const CompileOptions& options, const Settings& settings) {
  const Target target = options.target_for(shader, settings, BoundsChecks::none);
  Module& module = shader.module;
  for (Resource& resource : module.interface.resources) {
    if (resource.count == 0) resource.count = kMaxDescriptorsPerBinding;
  }
  if (options.target == "ir") {
    optimize(module, target, options.passes);
    return {print_module(module), module.entry().size()};
  }
  if (const std::optional<rdna::Chip> chip = chip_of(settings.engine)) {
    PassOptions passes = options.passes;
    passes.stress_registers = settings.stress_registers;
    const rdna::Compiled compiled = rdna::compile(module, target, *chip, passes);
    std::string text;
    for (size_t i = 0; i < compiled.code.blocks.size() && !options.prints_statistics; ++i) {
      text += fmt::format("BB{}:\n", i);
      for (const auto& instruction : compiled.code.blocks[i])
        text += "  " + rdna::format({instruction}, compiled.binary.gpu) + "\n";
    }
    return {text, compiled.instruction_count(), compiled.spill_count()};
  }
  const cpu::Output text = options.emit == "llvm" ? cpu::Output::llvm : cpu::Output::assembly;
  cpu::Program program =
      cpu::compile(module, target, {settings.isa, options.emit == "elf" ? cpu::Output::object : text}, options.passes);
  return {std::move(program.code), program.instructions, program.spills};
}

// With several inputs, the output is a folder.
std::filesystem::path output_path(const CompileOptions& options, const std::filesystem::path& input) {
  if (options.inputs.size() == 1 && !std::filesystem::is_directory(options.output)) return options.output;
  const std::map<std::string, std::string> extensions = {{"asm", ".s"}, {"elf", ".o"}, {"llvm", ".ll"}};
  return options.output / input.filename().concat(options.target == "ir" ? ".lw" : extensions.at(options.emit));
}

void check_usage(const CompileOptions& options) {
  if (options.target == "ir" && options.emit != "asm") fail("the IR has only a text form, so --emit must be asm");
  if (options.emit == "elf" && options.output.empty() && !options.prints_statistics) fail("--emit elf needs -o FILE");
  if (options.inputs.size() > 1 && !options.output.empty() && !std::filesystem::is_directory(options.output)) {
    fail("{}: with several inputs, the output must be an existing folder", options.output);
  }
}

}  // namespace

Exit compile(const CompileOptions& options) {
  check_usage(options);
  const Settings settings = options.settings();
  std::vector<OutputFile> files;
  std::string printed;
  for (const std::string& input : options.inputs) {
    const auto start = std::chrono::steady_clock::now();
    spirv::Shader shader = options.load(input, BoundsChecks::none);
    Compiled compiled = compile_shader(shader, options, settings);
    const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
    if (options.prints_statistics) {
      const nlohmann::ordered_json line = {{"input", input},
                                           {"instructions", compiled.instructions},
                                           {"spills", compiled.spills},
                                           {"compile_ms", elapsed.count()}};
      printed += line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
    }
    if (!options.output.empty()) {
      const std::filesystem::path path = output_path(options, input);
      if (std::ranges::find(files, path, &OutputFile::path) != files.end())
        fail("{}: two outputs go there", path.string());
      files.push_back({path, std::move(compiled.code)});
    } else if (!options.prints_statistics) {
      printed += compiled.code;
    }
  }
  write_files(files);
  write_standard_output(printed);
  return Exit::success;
}

}  // namespace lanewise::cli
