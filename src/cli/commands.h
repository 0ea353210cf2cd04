// Declares the subcommands of `lanewise`, and the options that main.cpp parses for each.
#pragma once

#include "frontend/load.h"
#include "runtime/settings.h"

namespace lanewise::cli {

// These are the command's exit statuses.
enum class Exit : uint8_t { success = 0, failed = 1, bad_input = 2 };

using Triple = std::array<uint32_t, 3>;

// Parses X, X,Y or X,Y,Z. An axis that is left out is 1.
Triple parse_triple(const std::string& text, std::string_view option);

// These options are shared by every command that takes a shader.
struct ShaderOptions {
  std::string subgroup_size;
  std::string target;
  std::string entry_point;
  std::vector<std::string> include_directories;
  std::vector<std::string> definitions;
  std::vector<std::string> specializations;
  std::string local_size;
  std::vector<std::string> local_arguments;
  std::string opencl_options;
  PassOptions passes;
  std::string stage;
  uint32_t program = 0;
  std::string fetch_shader;
  bool has_plain_products = false;
  std::optional<std::string> contents;  // If this is set, it is loaded in place of the file's contents.

  Overrides overrides() const;
  Target target_for(const Shader& shader, const Settings& settings, BoundsChecks checks) const;
  // Pass `workgroups` if the shader is going to be run. An OpenCL kernel then needs a size for each local argument, and
  // gets 64-bit ids if the dispatch is large enough to need them.
  Shader load(const std::string& path, const Settings& settings, BoundsChecks checks,
              std::optional<Triple> workgroups = {}) const;
};

struct RunOptions : ShaderOptions {
  std::string shader;
  std::string workgroups = "1";
  std::vector<std::string> buffers;
  std::vector<std::string> images;
  std::vector<std::string> samplers;
  std::vector<std::string> push_constants;
  std::vector<std::string> outputs;
  std::vector<std::string> uniforms;
  std::vector<std::string> attributes;
  std::string size;
  std::string vertex_shader;
  bool prints_profile = false;
  std::string profile_page;
};

struct CompileOptions : ShaderOptions {
  std::vector<std::string> inputs;
  std::string emit;  // If this is empty, the target's usual form is written.
  std::string output;
  bool prints_statistics = false;
};

// These options are shared by the commands that run under the sanitizer.
struct ReportOptions {
  std::string report;
  std::string suppressions;
  std::string time_limit;
  bool is_strict = false;
};

struct CheckOptions : ReportOptions {
  RunOptions run;
  std::vector<std::string> command;
  std::string sizes = "32,4,8,16,64,128";
  std::string tolerance = "0.001";
  std::string schedules = "1-4";
};

struct ExecOptions : ReportOptions {
  bool sanitizes = false;
  std::string subgroup_size;
  std::string target;
  std::vector<std::string> command;
};

struct DisasmOptions {
  std::string input;
  std::string target;
  std::optional<uint32_t> subgroup_size;
  std::string stage;
  std::optional<uint32_t> program;
  bool is_linear = false;
  bool is_summary = false;
};

// Converts the value of --stage to a kind of Latte program. Returns nothing if it is empty or names no such kind.
std::optional<latte::ProgramKind> latte_kind_of(std::string_view stage);

// Returns the range that an OpenCL kernel sees when it is launched with these workgroups.
NdRange range_of(const RunOptions& options, const Triple& workgroups, const Triple& workgroup_size);

Exit disasm(const DisasmOptions& options);
Exit doctor();
Exit exec(const ExecOptions& options);
Exit check(const CheckOptions& options);
Exit run(const RunOptions& options);
Exit compile(CompileOptions options);

// Runs a command and returns its exit status. An exception is printed as an error, and gives the matching status.
int status_of(const std::function<Exit()>& command) noexcept;
// Sets the environment so that this process and its children find only Lanewise's Vulkan and OpenCL drivers.
void use_lanewise_drivers();
// Replaces this process with the command, or fails if it cannot be started.
[[noreturn]] void exec_program(std::vector<std::string> command);

// Holds the two halves of an option's value of the form NAME=VALUE.
struct Assignment {
  std::string name;
  std::string value;

  Assignment(const std::string& text, std::string_view option);
};

void write_standard_output(std::string_view text);

}  // namespace lanewise::cli
