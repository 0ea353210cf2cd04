#pragma once

#include "frontend/load.h"
#include "runtime/settings.h"

namespace lanewise::cli {

enum class Exit : uint8_t { success = 0, failed = 1, bad_input = 2 };

using Triple = std::array<uint32_t, 3>;

// X, X,Y or X,Y,Z
Triple parse_triple(const std::string& text, std::string_view option);

// What every command that takes a shader has.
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

  Overrides overrides() const;
  Target target_for(const Shader& shader, const Settings& settings, BoundsChecks checks) const;
  // With `workgroups`, it is to be run.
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
  std::string emit;  // empty for the target's usual form
  std::string output;
  bool prints_statistics = false;
};

// Of a run under the sanitizer.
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

// Nothing for no stage.
std::optional<latte::ProgramKind> latte_kind_of(std::string_view stage);

Exit disasm(const DisasmOptions& options);
Exit exec(const ExecOptions& options);
Exit check(const CheckOptions& options);
Exit run(const RunOptions& options);
Exit compile(CompileOptions options);

// Runs a command, and reports what it throws.
int status_of(const std::function<Exit()>& command) noexcept;
// For this process and those that it starts.
void use_lanewise_drivers();
[[noreturn]] void become(std::vector<std::string> command);

// NAME=VALUE
struct Assignment {
  std::string name;
  std::string value;

  Assignment(const std::string& text, std::string_view option);
};

void write_standard_output(std::string_view text);

}  // namespace lanewise::cli
