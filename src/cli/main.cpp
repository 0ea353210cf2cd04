// Defines the options of the `lanewise` command, parses them, and calls the chosen subcommand.

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <sstream>

#include "cli/checking/supervisor.h"
#include "cli/help.h"
#include "runtime/registry.h"
#include "support/error.h"

namespace lanewise::cli {
namespace {

// Adds an option that may be repeated. Each use takes exactly one value, which is kept as it was written.
CLI::Option* add_list(CLI::App& command, const std::string& names, std::vector<std::string>& values,
                      const std::string& form, const std::string& help) {
  return command.add_option(names, values, help)->type_name(form)->allow_extra_args(false);
}

// Returns `names`, followed by the name of each engine that passes the test.
std::vector<std::string> with_engines(std::vector<std::string> names, bool (*test)(const EngineInfo&)) {
  for (const auto& engine : make_engines()) {
    if (test(engine->info())) names.emplace_back(engine->info().name);
  }
  return names;
}

bool makes_code(const EngineInfo& engine) { return !engine.output_forms.empty(); }
bool lists_code(const EngineInfo& engine) { return engine.elf_machine != 0; }

void add_engine_option(CLI::App& command, std::string& target) {
  command.add_option("--target", target, fmt::format("{}; default cpu", fmt::join(engine_names(), ", ")))
      ->type_name("TARGET");
}

// Returns the values that --stage accepts. There is none for OpenCL kernels. `geometry` is accepted only so that
// loading a Latte geometry program can fail with a clear message.
std::vector<std::string> stage_choices() {
  std::vector<std::string> names;
  for (const Stage stage : kStages) {
    if (stage != Stage::kernel) names.emplace_back(name_of(stage));
  }
  names.emplace_back("geometry");
  return names;
}

void add_shader_options(CLI::App& command, ShaderOptions& options) {
  command.add_option("--subgroup-size", options.subgroup_size, "4, 8, 16, 32 (the default), 64 or 128")->type_name("N");
  command.add_option("-e,--entry", options.entry_point, "The entry point")->type_name("NAME");
  add_list(command, "-c,--spec", options.specializations, "NAME=VALUE", "Set a specialisation constant, by name or id");
  add_list(command, "-I", options.include_directories, "FOLDER", "Search here for #include");
  add_list(command, "-D", options.definitions, "NAME[=VALUE]", "Define a macro");

  command.add_option("--stage", options.stage, "The shader's stage; by default, what the file or its extension says")
      ->check(CLI::IsMember(stage_choices()));
  const std::string latte = "For Latte programs";
  command.add_option("--program", options.program, "The index of the program, among the file's programs of that stage")
      ->type_name("N")
      ->group(latte);
  command.add_option("--fetch-shader", options.fetch_shader, "Bare code that reads the attributes from buffers")
      ->type_name("FILE")
      ->group(latte);
  command
      .add_flag("--plain-multiply", options.has_plain_products,
                "Drop the rule that 0 times anything is 0, to read better")
      ->group(latte);
  const std::string kernels = "For OpenCL kernels";
  command.add_option("-l,--local-size", options.local_size, "The size of a workgroup (default 64)")
      ->type_name("X[,Y[,Z]]")
      ->group(kernels);
  add_list(command, "--local", options.local_arguments, "NAME=BYTES", "Size an argument in local memory")
      ->group(kernels);
  command.add_option("--cl-options", options.opencl_options, "Build options, as clBuildProgram takes them")
      ->type_name("TEXT")
      ->group(kernels);

  const std::string group = "For work on the compiler";
  options.passes.log = &std::cerr;
  command.add_flag("--validate", options.passes.validate, "Check the IR after each pass")->group(group);
  command.add_flag("--time-passes", options.passes.time, "Print each pass's time")->group(group);
  add_list(command, "--dump-after", options.passes.dump_after, "PASS", "Print the IR after a pass")->group(group);
  add_list(command, "--skip", options.passes.skip, "PASS", "Leave an optional pass out")->group(group);
}

// Adds a subcommand with the options that `run` and `check` share.
CLI::App* add_runner(CLI::App& app, const std::string& name, const std::string& help, RunOptions& options) {
  CLI::App* command = app.add_subcommand(name, help);
  command->add_option("shader", options.shader, "GLSL, .hlsl, .slang, .cl, .spvasm, SPIR-V or Latte")
      ->type_name("FILE");
  command->add_option("-g,--groups", options.workgroups, "How many workgroups, or vertices and instances (default 1)")
      ->type_name("X[,Y[,Z]]");
  add_list(*command, "-b,--buffer", options.buffers, "NAME=SOURCE",
           "Bind a .npy, .npz, .csv, .txt or raw file, zeros:N, iota:N, random:N or values:A,B; NAME may be "
           "SET.BINDING, or a pointer");
  add_list(*command, "-i,--image", options.images, "NAME=SOURCE",
           "Bind a .png, .npy or .npz file, or zeros:WxH[:FORMAT]");
  add_list(*command, "-s,--sampler", options.samplers, "NAME=WORD[,...]",
           "Set a sampler, such as linear,repeat (default nearest,clamp)");
  add_list(*command, "-p,--push", options.push_constants, "NAME=VALUE[,...]",
           "Set a push constant, by name or offset, or a kernel's value argument");
  add_list(*command, "-u,--uniform", options.uniforms, "NAME=VALUE[,...]",
           "Set a member of a uniform buffer; the others are 0");
  const std::string graphics = "For vertex and fragment shaders";
  command->add_option("--size", options.size, "The picture's size; by default, the first image's or 256x256")
      ->type_name("WxH")
      ->group(graphics);
  command
      ->add_option("--vertex", options.vertex_shader,
                   "The shader that gives the corners' values; default: a .gsh file's own")
      ->type_name("FILE|none")
      ->group(graphics);
  add_list(*command, "-a,--attribute", options.attributes, "NAME=VALUE[,...]",
           "Set an input, for all vertices or for each")
      ->group(graphics);
  add_list(*command, "-o,--output", options.outputs, "NAME[=FILE]",
           "Print a buffer, an image or an output, or write it as .npy, .npz, .csv, .png, .txt or raw; FILE.png alone "
           "is the colour");
  command->add_flag_callback(
      "--sanitize", [] { set_variable("LANEWISE_SANITIZE", "1"); }, "Look for races and undefined values too");
  command->add_flag("--profile", options.prints_profile, "Print the source with each line's counts and accesses");
  command->add_option("--profile-html", options.profile_page, "Write that as a page")->type_name("FILE");
  add_engine_option(*command, options.target);
  add_shader_options(*command, options);
  return command;
}

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App* command =
      add_runner(app, "run", "Run a shader or a kernel, with its buffers and arrays bounds-checked", options);
  command->get_option("shader")->required();
  return command;
}

void add_report_options(CLI::App& command, ReportOptions& options) {
  command.add_option("--report", options.report, "Write the findings as SARIF")->type_name("FILE");
  command.add_option("--suppress", options.suppressions, "Lines of KIND: PLACE, to ignore")->type_name("FILE");
  command.add_flag("--strict", options.is_strict, "Fail on warnings too");
  command.add_option("--timeout", options.time_limit, "The time limit for each dispatch; 0 for none")
      ->type_name("SECONDS")
      ->capture_default_str();
}

CLI::App* add_check(CLI::App& app, CheckOptions& options) {
  CLI::App* command =
      add_runner(app, "check", "Run a shader or a program at every subgroup size, under the sanitizer", options.run);
  command->get_option("--sanitize")->description("Accepted as for run; check always uses the sanitizer");
  command->get_option("--subgroup-size")->description("The same as --sizes with one size");
  command->add_option("--sizes", options.sizes, "The subgroup sizes to run; the others are compared with the first")
      ->type_name("N,...")
      ->capture_default_str()
      ->excludes("--subgroup-size");
  command->add_option("--schedules", options.schedules, "The seeds of other valid orders in which to run each dispatch")
      ->type_name("SEED[-SEED],...|none")
      ->capture_default_str();
  command->add_option("--tolerance", options.tolerance, "How far floats may differ, as a share of their magnitude")
      ->type_name("X")
      ->capture_default_str();
  options.time_limit = "60";
  add_report_options(*command, options);
  command->footer("In place of a shader: -- PROGRAM [ARGUMENT...]");
  return command;
}

void add_compile(CLI::App& app, CompileOptions& options) {
  CLI::App* command = app.add_subcommand("compile", "Compile shaders without running them");
  command->add_option("inputs", options.inputs, "GLSL, .hlsl, .slang, .cl, .spvasm, SPIR-V, Latte or .lw")
      ->required()
      ->type_name("FILE");
  command->add_option("--target", options.target)
      ->required()
      ->check(CLI::IsMember(with_engines({"ir", "spirv", "glsl"}, makes_code)));
  command->add_option("--emit", options.emit, "The form of the output; by default asm, but raw for SPIR-V in a file")
      ->check(CLI::IsMember({"asm", "raw", "elf", "llvm"}));
  command->add_option("-o,--output", options.output, "A file, or a folder for several inputs")->type_name("PATH");
  command->add_flag("--stats", options.prints_statistics, "Print one line of JSON for each input, instead of its code");
  add_shader_options(*command, options);
}

CLI::App* add_exec(CLI::App& app, ExecOptions& options) {
  CLI::App* command = app.add_subcommand("exec", "Run a Vulkan or OpenCL program on Lanewise");
  command->add_option("--subgroup-size", options.subgroup_size, "The device's only subgroup size")->type_name("N");
  add_engine_option(*command, options.target);
  command->add_flag("--sanitize", options.sanitizes, "Look for races, bad accesses and undefined values");
  add_report_options(*command, options);
  command->footer("After the options: -- PROGRAM [ARGUMENT...]");
  return command;
}

CLI::App* add_disasm(CLI::App& app, DisasmOptions& options) {
  CLI::App* command = app.add_subcommand("disasm", "List a GPU binary");
  command->add_option("input", options.input, "An AMD code object, an Intel zebin, a Wii U .gsh file, or raw code")
      ->required()
      ->type_name("FILE");
  command->add_option("--target", options.target, "The chip that raw code is for")
      ->check(CLI::IsMember(with_engines({"latte"}, lists_code)));
  command->add_option("--subgroup-size", options.subgroup_size, "The subgroup size of raw code (default 32)")
      ->check(CLI::IsMember({8, 16, 32, 64}));
  const std::string latte = "For Latte programs";
  command->add_option("--stage", options.stage, "List only a program of this stage")
      ->check(CLI::IsMember({"vertex", "fragment", "geometry", "copy", "compute", "fetch"}))
      ->group(latte);
  command->add_option("--program", options.program, "The index of the program, among those of that stage")
      ->type_name("N")
      ->group(latte);
  command->add_flag("--linear", options.is_linear, "List it as one sequence, with the stack explicit, and what it uses")
      ->group(latte);
  command->add_flag("--json", options.is_summary, "Print only what it uses, as a line of JSON for each program")
      ->group(latte);
  return command;
}

Exit run_command(int count, const char* const* arguments) {
  CLI::App app("Runs and compiles GPU shaders on the CPU, at any subgroup size.", "lanewise");
  app.set_version_flag("--version", "lanewise " LANEWISE_VERSION);
  app.require_subcommand(1);
  RunOptions run_options;
  CompileOptions compile_options;
  const CLI::App* running = add_run(app, run_options);
  add_compile(app, compile_options);
  ExecOptions exec_options;
  const CLI::App* executing = add_exec(app, exec_options);
  DisasmOptions disasm_options;
  const CLI::App* listing = add_disasm(app, disasm_options);
  CheckOptions check_options;
  const CLI::App* checking = add_check(app, check_options);
  const CLI::App* examining = app.add_subcommand("doctor", "Say what a program would see, and what is in its way");
  const CLI::App* manual = app.add_subcommand("manual", "Print the manual page, for man");
  const CLI::App* completion =
      app.add_subcommand("completion", "Print the script that completes these options in Bash");
  // What follows `--` belongs to the program and must reach it unchanged, so CLI11 never sees it.
  if (count > 1 && (arguments[1] == executing->get_name() || arguments[1] == checking->get_name())) {
    const char* const* dashes = std::find(arguments, arguments + count, std::string_view("--"));
    if (dashes != arguments + count) exec_options.command.assign(dashes + 1, arguments + count);
    check_options.command = exec_options.command;
    count = static_cast<int>(dashes - arguments);
  }
  try {
    app.parse(count, arguments);
  } catch (const CLI::Success& help) {
    std::ostringstream text;
    app.exit(help, text);
    write_standard_output(text.str());
    return Exit::success;
  } catch (const CLI::ParseError& error) {
    fail("{} (see --help)", error.what());
  }
  if (manual->parsed() || completion->parsed()) {
    write_standard_output(manual->parsed() ? manual_page(app) : bash_completion(app));
    return Exit::success;
  }
  if (examining->parsed()) return doctor();
  if (executing->parsed()) return exec(exec_options);
  if (checking->parsed()) return check(check_options);
  if (listing->parsed()) return disasm(disasm_options);
  return running->parsed() ? run(run_options) : compile(compile_options);
}

}  // namespace
}  // namespace lanewise::cli

int main(int count, char** arguments) {
  return lanewise::cli::status_of([&] { return lanewise::cli::run_command(count, arguments); });
}
