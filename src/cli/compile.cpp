// lanewise compile

#include <chrono>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/commands.h"
#include "cli/progress.h"
#include "engine/thread_pool.h"
#include "frontend/glsl/source.h"
#include "ir/text.h"
#include "spirv/write/backend.h"
#include "support/error.h"
#include "support/files.h"
#include "target/cpu/backend.h"

namespace lanewise::cli {
namespace {

using Json = nlohmann::ordered_json;
using Clock = std::chrono::steady_clock;

struct Compiled {
  Json statistics;
  std::string code;
  Clock::time_point finished = Clock::now();  // before any listing is made
};

// A target that is not an engine has the interpreter's limits, which are the widest.
Settings settings_for(ShaderOptions options) {
  if (options.target == "ir" || options.target == "spirv" || options.target == "glsl")
    options.target = name_of(Engine::interp);
  return options.settings();
}

Compiled compile_for_gpu(Module& module, const Target& target, GpuChip chip, const CompileOptions& options,
                         const PassOptions& passes) {
  const std::unique_ptr<GpuProgram> program = chip.family->compile(module, target, chip.index, passes);
  if (program->needs_loader()) fail("{}: a constant holds an address, which needs a loader", module.name);
  Compiled compiled;
  for (const auto& [name, value] : program->statistics()) compiled.statistics[std::string(name)] = value;
  if (options.prints_statistics && options.output.empty()) return compiled;
  compiled.code = options.emit == "elf"   ? program->object_file()
                  : options.emit == "raw" ? program->raw_code()
                                          : program->listing();
  return compiled;
}

Compiled compile_for_vulkan(Shader& shader, const CompileOptions& options, const PassOptions& passes) {
  const bool is_glsl = options.target == "glsl";
  const auto [words, instructions] =
      compile(shader, is_glsl ? to_spirv::Audience::people : to_spirv::Audience::driver, passes);
  Json statistics = {{"instructions", instructions}, {"spills", 0}};
  if (is_glsl) return {statistics, to_spirv::glsl_of(words, shader.module.name)};
  const std::string bytes(reinterpret_cast<const char*>(words.data()), std::span(words).size_bytes());
  return {statistics, options.emit == "raw" ? bytes : disassemble_spirv(words)};
}

Compiled compile_shader(Shader& shader, const CompileOptions& options, const Settings& settings) {
  const Target target = options.target_for(shader, settings, BoundsChecks::none);
  const PassOptions passes = settings.added_to(options.passes);
  if (options.target == "spirv" || options.target == "glsl") return compile_for_vulkan(shader, options, passes);
  Module& module = shader.module;
  if (module.interface.is_graphics() && options.target != "ir")
    fail("{}: a vertex or fragment shader can be compiled only to ir, spirv or glsl", module.name);
  for (Resource& resource : module.interface.resources) {
    if (resource.count == 0) resource.count = kMaxDescriptorsPerBinding;
  }
  if (options.target == "ir") {
    optimize(module, target, passes);
    return {{{"instructions", module.entry().size()}, {"spills", 0}}, print_module(module)};
  }
  if (const std::optional<GpuChip> chip = chip_of(settings.engine))
    return compile_for_gpu(module, target, *chip, options, passes);
  const cpu::Output text = options.emit == "llvm" ? cpu::Output::llvm : cpu::Output::assembly;
  cpu::Program program =
      cpu::compile(module, target, {settings.isa, options.emit == "elf" ? cpu::Output::object : text}, passes);
  return {{{"instructions", program.instructions}, {"spills", program.spills}}, std::move(program.code)};
}

Compiled compile_file(const std::string& input, const CompileOptions& options, const Settings& settings) {
  const Clock::time_point start = Clock::now();
  Shader shader = options.load(input, settings, BoundsChecks::none);
  Compiled compiled = compile_shader(shader, options, settings);
  Json line = {{"input", input}};
  line.update(std::exchange(compiled.statistics, {}));
  line["compile_ms"] = std::chrono::duration<double, std::milli>(compiled.finished - start).count();
  compiled.statistics = std::move(line);
  return compiled;
}

// Of several failures, the earliest input's is reported, whichever thread met it.
std::vector<Compiled> compile_all(const CompileOptions& options, const Settings& settings) {
  const size_t count = options.inputs.size();
  std::vector<Compiled> all(count);
  std::vector<std::exception_ptr> failures(count);
  std::atomic<size_t> next = 0;
  Progress progress(count);
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) {
      try {
        all[index] = compile_file(options.inputs[index], options, settings);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
      progress.advance();
    }
  };
  const bool logs = options.passes.time || !options.passes.dump_after.empty();
  const bool has_enough_stack = options.target != "glsl";
  share_work({work, logs ? 1 : static_cast<uint32_t>(std::min<size_t>(settings.threads, count)), has_enough_stack});
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
  return all;
}

// With several inputs, the output is a folder.
std::filesystem::path output_path(const CompileOptions& options, const Settings& settings,
                                  const std::filesystem::path& input) {
  if (options.inputs.size() == 1 && !std::filesystem::is_directory(options.output)) return options.output;
  const std::optional<GpuChip> chip = chip_of(settings.engine);
  const std::map<std::string, std::string_view> extensions = {
      {"asm", ".s"}, {"elf", chip ? chip->family->object_extension : ".o"}, {"llvm", ".ll"}, {"raw", ".bin"}};
  const std::map<std::string, std::string_view> of_targets = {
      {"ir", ".lw"}, {"glsl", ".glsl"}, {"spirv", options.emit == "raw" ? ".spv" : ".spvasm"}};
  return options.output / input.filename().concat(of_targets.contains(options.target) ? of_targets.at(options.target)
                                                                                      : extensions.at(options.emit));
}

// What --emit may be.
std::set<std::string_view> forms_of(std::string_view target, const Settings& settings) {
  if (chip_of(settings.engine)) return {"asm", "raw", "elf"};
  if (target == "cpu") return {"asm", "llvm", "elf"};
  if (target == "spirv") return {"asm", "raw"};
  return {"asm"};
}

void check_usage(const CompileOptions& options, const Settings& settings) {
  if (options.target == "ir" && options.emit != "asm") fail("the IR has only a text form, so --emit must be asm");
  if (!forms_of(options.target, settings).contains(options.emit))
    fail("--emit {} is not for {}", options.emit, options.target);
  const bool is_binary = options.emit == "elf" || options.emit == "raw";
  if (is_binary && options.output.empty() && !options.prints_statistics) fail("--emit {} needs -o FILE", options.emit);
  if (options.inputs.size() > 1 && !options.output.empty() && !std::filesystem::is_directory(options.output)) {
    fail("{}: with several inputs, the output must be an existing folder", options.output);
  }
}

}  // namespace

Exit compile(CompileOptions options) {
  const bool wants_a_module =
      options.target == "spirv" && !options.output.empty() && extension_of(options.output) != ".spvasm";
  if (options.emit.empty()) options.emit = wants_a_module ? "raw" : "asm";
  const Settings settings = settings_for(options);
  check_usage(options, settings);
  std::vector<Compiled> all = compile_all(options, settings);
  std::vector<OutputFile> files;
  std::string printed;
  for (size_t index = 0; index < all.size(); ++index) {
    Compiled& compiled = all[index];
    if (options.prints_statistics)
      printed += compiled.statistics.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
    if (!options.output.empty()) {
      const std::filesystem::path path = output_path(options, settings, options.inputs[index]);
      if (std::ranges::find(files, path, &OutputFile::path) != files.end())
        fail("{}: two outputs go there", path.string());
      files.push_back({path, std::move(compiled.code)});
    } else if (!options.prints_statistics) {
      printed += compiled.code;
    }
  }
  write_standard_output(printed);
  write_files(files);
  return Exit::success;
}

}  // namespace lanewise::cli
