#include "cli/help.h"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "runtime/registry.h"

namespace lanewise::cli {
namespace {

constexpr std::string_view kManualsEnd = R"(.SH ENVIRONMENT
The command and both drivers read these.
.TP
.B LANEWISE_SUBGROUP_SIZE
4, 8, 16, 32, 64 or 128.
.TP
.B LANEWISE_TARGET
As for \fB\-\-target\fR.
.TP
.B LANEWISE_SANITIZE
1 turns the sanitizer on.
.TP
.B LANEWISE_THREADS
How many threads run shaders.
.TP
.B LANEWISE_CPU
avx512, avx2 or sse4.2 on x86-64; neon on AArch64.
.TP
.B LANEWISE_CACHE
The folder of compiled kernels, or off.
.SH EXIT STATUS
0 for success, 1 for a finding or a failed run, and 2 for bad usage or bad input.
.SH SEE ALSO
The whole manual is in \fIshare/doc/lanewise\fR, under the same prefix as this page.
)";

std::string in_roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char character : text) {
    if (character == '-' || character == '\\') escaped += '\\';
    escaped += character == '\\' ? 'e' : character;
  }
  return escaped;
}

std::vector<std::string> names_of(const CLI::Option& option) {
  std::vector<std::string> names;
  for (const std::string& name : option.get_snames()) names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
  return names;
}

// Returns an option's allowed values, separated by spaces. CLI11 gives them only in the name of the option's type.
std::string choices_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const size_t brace = type.find('{');
  std::string choices;
  if (brace != std::string::npos) choices = type.substr(brace + 1, type.find('}') - brace - 1);
  if (type == "TARGET") choices = fmt::to_string(fmt::join(engine_names(), " "));
  std::ranges::replace(choices, ',', ' ');
  return choices;
}

}  // namespace

std::string manual_page(const CLI::App& app) {
  std::string page = fmt::format(
      ".TH LANEWISE 1 \"\" \"{}\"\n.SH NAME\nlanewise \\- {}\n.SH SYNOPSIS\n.B lanewise\n.I "
      "command\n[\\fIoptions\\fR]\n"
      ".SH COMMANDS\n",
      app.version(), app.get_description());
  for (const CLI::App* command : app.get_subcommands({})) {
    page += fmt::format(".SS lanewise {}\n{}.\n", command->get_name(), in_roff(command->get_description()));
    if (!command->get_footer().empty()) page += in_roff(command->get_footer()) + "\n";
    for (const CLI::Option* option : command->get_options()) {
      if (option == command->get_help_ptr()) continue;
      const std::string choices = choices_of(*option);
      page +=
          fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", in_roff(fmt::to_string(fmt::join(names_of(*option), ", "))),
                      in_roff(choices.empty() ? option->get_type_name() : choices), in_roff(option->get_description()));
    }
  }
  return page + std::string(kManualsEnd);
}

std::string bash_completion(const CLI::App& app) {
  std::string commands = "--help --version";
  std::string cases;
  for (const CLI::App* command : app.get_subcommands({})) {
    commands += " " + command->get_name();
    std::vector<std::string> all;
    for (const CLI::Option* option : command->get_options()) {
      const std::vector<std::string> names = names_of(*option);
      all.insert(all.end(), names.begin(), names.end());
      if (const std::string choices = choices_of(*option); !choices.empty())
        cases += fmt::format("    '{} {} '*) words='{}' ;;\n", command->get_name(), names.back(), choices);
    }
    cases += fmt::format("    '{} '*' -'*) words='{}' ;;\n", command->get_name(), fmt::join(all, " "));
  }
  return fmt::format(R"sh(_lanewise() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}} $word" in
{}  esac
  ((COMP_CWORD == 1)) && words='{}'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _lanewise lanewise
)sh",
                     cases, commands);
}

}  // namespace lanewise::cli
