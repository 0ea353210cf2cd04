// Implements `lanewise compile`, which writes a target's code for shaders without running them.

#include "cli/compile.h"

#include <chrono>

#include "cli/progress.h"
#include "engine/thread_pool.h"
#include "frontend/glsl/source.h"
#include "ir/text.h"
#include "runtime/registry.h"
#include "spirv/write/backend.h"
#include "support/error.h"
#include "support/files.h"

namespace lanewise::cli {
namespace {

using Json = nlohmann::ordered_json;
using Clock = std::chrono::steady_clock;

// A writer produces the output for one value of --target. That is either an engine, or a language such as SPIR-V.
struct Writer {
  std::span<const OutputForm> forms;
  std::function<CompiledCode(Shader& shader, const CompileRequest& request, std::string_view form)> compile;
};

// Gives each unsized array of descriptors the greatest length allowed. Its real length depends on what is bound, and
// `lanewise compile` binds nothing.
void size_descriptor_arrays(Module& module) {
  for (Resource& resource : module.interface.resources) {
    if (resource.count == 0) resource.count = kMaxDescriptorsPerBinding;
  }
}

CompiledCode write_ir(Shader& shader, const CompileRequest& request, std::string_view /*form*/) {
  size_descriptor_arrays(shader.module);
  optimize(shader.module, request.target, request.passes);
  return {{{"instructions", shader.module.entry().size()}, {"spills", 0}},
          [text = print_module(shader.module)] { return text; }};
}

CompiledCode write_spirv(Shader& shader, const CompileRequest& request, std::string_view form) {
  auto [words, instructions] = compile(shader, to_spirv::Audience::driver, request.passes);
  return {{{"instructions", instructions}, {"spills", 0}}, [code = std::move(words), form] {
            if (form != "raw") return disassemble_spirv(code);
            return std::string(reinterpret_cast<const char*>(code.data()), std::span(code).size_bytes());
          }};
}

CompiledCode write_glsl(Shader& shader, const CompileRequest& request, std::string_view /*form*/) {
  const auto [words, instructions] = compile(shader, to_spirv::Audience::people, request.passes);
  return {{{"instructions", instructions}, {"spills", 0}},
          [text = to_spirv::glsl_of(words, shader.module.name)] { return text; }};
}

std::optional<Writer> language_named(std::string_view name) {
  static constexpr auto kIrForms = std::to_array<OutputForm>({{"asm", ".lw"}});
  static constexpr auto kSpirvForms = std::to_array<OutputForm>({{"asm", ".spvasm"}, {"raw", ".spv"}});
  static constexpr auto kGlslForms = std::to_array<OutputForm>({{"asm", ".glsl"}});
  const std::map<std::string_view, Writer> languages = {
      {"ir", {kIrForms, write_ir}}, {"spirv", {kSpirvForms, write_spirv}}, {"glsl", {kGlslForms, write_glsl}}};
  return languages.contains(name) ? std::optional(languages.at(name)) : std::nullopt;
}

Writer writer_for(const Engine& engine) {
  return {engine.info().output_forms, [&engine](Shader& shader, const CompileRequest& request, std::string_view form) {
            if (shader.module.interface.is_graphics())
              fail("{}: a vertex or fragment shader can be compiled only to ir, spirv or glsl", shader.module.name);
            size_descriptor_arrays(shader.module);
            return engine.compile(shader.module, request, form);
          }};
}

// Returns the writer for the options' target, and the settings that own its engine. It fails unless that writer has the
// form that the options ask for.
std::pair<Settings, Writer> choose_writer(const CompileOptions& options) {
  const std::optional<Writer> language = language_named(options.target);
  Overrides overrides = options.overrides();
  if (language) overrides.target.text = "interp";  // The interpreter has the widest limits, so it refuses the least.
  const Settings settings = Settings::from_environment(overrides);
  const Writer writer = language ? *language : writer_for(*settings.engine);
  if (options.target == "ir" && options.emit != "asm") fail("the IR has only a text form, so --emit must be asm");
  if (std::ranges::count(writer.forms, options.emit, &OutputForm::name) == 0)
    fail("--emit {} is not for {}", options.emit, options.target);
  return {settings, writer};
}

Compiled compile_file(const std::string& input, const CompileOptions& options, const Settings& settings,
                      const Writer& writer) {
  const Clock::time_point start = Clock::now();
  Shader shader = options.load(input, settings, BoundsChecks::none);
  const Target target = options.target_for(shader, settings, BoundsChecks::none);
  const CompiledCode result = writer.compile(shader, settings.complete({target, options.passes}), options.emit);
  Compiled compiled{{{"input", input}}};
  for (const auto& [name, value] : result.statistics) compiled.statistics[std::string(name)] = value;
  compiled.statistics["compile_ms"] = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  if (!options.prints_statistics || !options.output.empty()) compiled.code = result.contents();
  return compiled;
}

// If several inputs fail, the earliest one's error is reported, whichever thread met its failure first.
std::vector<Compiled> compile_all(const CompileOptions& options, const Settings& settings, const Writer& writer) {
  const size_t count = options.inputs.size();
  std::vector<Compiled> all(count);
  std::vector<std::exception_ptr> failures(count);
  std::atomic<size_t> next = 0;
  Progress progress(count);
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) {
      try {
        all[index] = compile_file(options.inputs[index], options, settings, writer);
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

// If -o names a folder, as it must with several inputs, each output goes there under its input's name.
std::filesystem::path output_path(const CompileOptions& options, const Writer& writer,
                                  const std::filesystem::path& input) {
  if (options.inputs.size() == 1 && !std::filesystem::is_directory(options.output)) return options.output;
  const OutputForm& form = *std::ranges::find(writer.forms, options.emit, &OutputForm::name);
  return options.output / input.filename().concat(form.extension);
}

void check_usage(const CompileOptions& options) {
  const bool is_binary = options.emit == "elf" || options.emit == "raw";
  if (is_binary && options.output.empty() && !options.prints_statistics) fail("--emit {} needs -o FILE", options.emit);
  if (options.inputs.size() > 1 && !options.output.empty() && !std::filesystem::is_directory(options.output)) {
    fail("{}: with several inputs, the output must be an existing folder", options.output);
  }
}

}  // namespace

Compiled compile_one(const std::string& input, const CompileOptions& options) {
  if (!language_named(options.target) && std::ranges::count(engine_names(), options.target) == 0) {
    fail("--target is '{}'; it must be ir, spirv, glsl, or an engine that makes code, such as cpu or gfx1100",
         options.target);
  }
  const auto [settings, writer] = choose_writer(options);
  return compile_file(input, options, settings, writer);
}

Exit compile(CompileOptions options) {
  const bool wants_a_module =
      options.target == "spirv" && !options.output.empty() && extension_of(options.output) != ".spvasm";
  if (options.emit.empty()) options.emit = wants_a_module ? "raw" : "asm";
  const auto [settings, writer] = choose_writer(options);
  check_usage(options);
  std::vector<Compiled> all = compile_all(options, settings, writer);
  std::vector<OutputFile> files;
  std::string printed;
  for (size_t index = 0; index < all.size(); ++index) {
    Compiled& compiled = all[index];
    if (options.prints_statistics)
      printed += compiled.statistics.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
    if (!options.output.empty()) {
      const std::filesystem::path path = output_path(options, writer, options.inputs[index]);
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
