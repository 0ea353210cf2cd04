// lanewise run

#include "cli/bindings.h"
#include "cli/commands.h"
#include "support/error.h"
#include "support/files.h"

namespace lanewise::cli {
namespace {

class Terminal final : public Sink {
 public:
  void print(std::string_view text) override {
    write_standard_output(fmt::format("{}{}", text, text.ends_with('\n') ? "" : "\n"));
  }

  // The first is enough: the rest often follow from it.
  void report(std::string_view finding) override {
    if (!has_finding.exchange(true)) fmt::print(stderr, "lanewise: {}\n", finding);
  }

  std::atomic<bool> has_finding = false;
};

std::array<uint32_t, 3> parse_workgroups(const std::string& text) {
  const std::vector<std::string_view> fields = split(text, ',');
  std::array<uint32_t, 3> count = {1, 1, 1};
  if (fields.empty() || fields.size() > count.size()) fail("--groups is '{}'; it must be X, X,Y or X,Y,Z", text);
  try {
    for (size_t i = 0; i < fields.size(); ++i) count[i] = static_cast<uint32_t>(parse_value({Type::i32}, fields[i]));
  } catch (const InputError& error) {
    fail("--groups: {}", error.what());
  }
  return count;
}

struct Output {
  std::string path;  // empty for the terminal
  std::function<std::string()> contents;
};

std::vector<Output> parse_outputs(Bindings& bindings, std::span<const std::string> texts) {
  std::vector<Output> outputs;
  for (const std::string& text : texts) {
    const Assignment assignment(text.find('=') == std::string::npos ? text + "=" : text, "--output");
    for (const Output& earlier : outputs) {
      if (!earlier.path.empty() && earlier.path == assignment.value) fail("{}: two outputs go there", earlier.path);
    }
    outputs.push_back({assignment.value, bindings.output(assignment.name, assignment.value)});
  }
  return outputs;
}

void write(std::span<const Output> outputs) {
  std::vector<OutputFile> files;
  for (const auto& [path, contents] : outputs) {
    if (path.empty()) {
      write_standard_output(contents());
    } else {
      files.push_back({path, contents()});
    }
  }
  write_files(files);
}

}  // namespace

Exit run(const RunOptions& options) {
  Settings settings = Settings::from_environment();
  if (!options.target.empty()) settings.engine = parse_engine(options.target, "--target");
  Target target = options.target_for(settings, BoundsChecks::reported);
  const std::array<uint32_t, 3> workgroups = parse_workgroups(options.workgroups);
  spirv::Shader shader = options.load(options.shader, target.bounds_checks);
  if (shader.reflection.uses_addresses)
    fail("{}: it uses device addresses, which only a Vulkan program can give", options.shader);
  Bindings bindings(shader, options, settings);
  target.known_states = known_states(shader.module.interface, bindings.resources());
  const std::vector<std::byte> push_constants = make_push_constants(shader, options.push_constants);
  const std::vector<Output> outputs = parse_outputs(bindings, options.outputs);

  Terminal terminal;
  make_kernel(std::move(shader.module), settings, target, options.passes)
      ->run({bindings.resources(), push_constants, workgroups, {}, &terminal, settings.threads, &terminal.has_finding});
  if (terminal.has_finding) return Exit::failed;
  write(outputs);
  return Exit::success;
}

}  // namespace lanewise::cli
