// lanewise run

#include <cstring>

#include "cli/bindings.h"
#include "cli/commands.h"
#include "support/error.h"
#include "support/files.h"

namespace lanewise::cli {
namespace {

class Terminal final : public Sink {
 public:
  void print(std::string_view text) override { write_standard_output(text); }

  // The first is enough: the rest often follow from it.
  void report(std::string_view finding) override {
    if (!has_finding.exchange(true)) fmt::print(stderr, "lanewise: {}\n", finding);
  }

  std::atomic<bool> has_finding = false;
};

NdRange range_of(const RunOptions& options, const Triple& workgroups, const Triple& workgroup_size) {
  NdRange range{.dimensions = static_cast<uint32_t>(split(options.workgroups, ',').size())};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    range.size[axis] = uint64_t{workgroups[axis]} * workgroup_size[axis];
    if (workgroup_size[axis] != 1) range.dimensions = std::max(range.dimensions, axis + 1);
  }
  return range;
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
  const Settings settings = options.settings();
  const Triple workgroups = parse_triple(options.workgroups, "--groups");
  spirv::Shader shader = options.load(options.shader, settings, BoundsChecks::reported, workgroups);
  Target target = options.target_for(shader, settings, BoundsChecks::reported);
  if (shader.reflection.uses_addresses)
    fail("{}: it uses device addresses, which only a Vulkan program can give", options.shader);
  Bindings bindings(shader, options, settings);
  target.known_states = known_states(shader.module.interface, bindings.resources());
  std::vector<std::byte> push_constants = make_push_constants(shader, options.push_constants);
  if (shader.reflection.kernel) {
    const NdRange range = range_of(options, workgroups, shader.module.interface.workgroup_size);
    std::memcpy(push_constants.data(), &range, sizeof(range));
  }
  const std::vector<Output> outputs = parse_outputs(bindings, options.outputs);

  Terminal terminal;
  make_kernel(std::move(shader.module), settings, target, options.passes)
      ->run({bindings.resources(), push_constants, workgroups, {}, &terminal, settings.threads, &terminal.has_finding});
  if (terminal.has_finding) return Exit::failed;
  write(outputs);
  return Exit::success;
}

}  // namespace lanewise::cli
