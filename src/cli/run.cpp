// Implements `lanewise run`, which runs one shader on data from the command line and writes its outputs.

#include <cstring>
#include <set>

#include "cli/commands.h"
#include "cli/data/array_files.h"
#include "cli/inputs/addresses.h"
#include "cli/inputs/bindings.h"
#include "cli/inputs/ports.h"
#include "cli/inputs/push_constants.h"
#include "cli/profile_listing.h"
#include "frontend/latte/container.h"
#include "runtime/variants.h"
#include "support/error.h"
#include "support/error_place.h"
#include "support/files.h"
#include "tools/finding_sink.h"
#include "tools/load_settings.h"

namespace lanewise::cli {
namespace {

constexpr BoundsChecks kChecks = BoundsChecks::reported;
constexpr Extent kDefaultExtent = {256, 256};
constexpr Extent kCorners = {4, 1};
const std::set<std::string> kPictureExtensions = {".png", ".npy", ".npz"};

// Sends the shader's printed text to the standard output, and its findings to the standard error.
class Terminal final : public sanitizer::FindingSink {
 public:
  explicit Terminal(const Settings& settings) : options_(settings.sanitizer.value_or(sanitizer::Options())) {}

  void print(std::string_view text) override { write_standard_output(text); }

  // Only the first access out of bounds is shown, since the rest often follow from it.
  void report(std::string_view finding) override {
    if (!has_failed.exchange(true)) fmt::print(stderr, "lanewise: {}\n", finding);
  }

  // In a sweep, `lanewise check` prints and judges the findings.
  void collect(const sanitizer::Finding& finding) override {
    if (options_.sweep != sanitizer::Sweep::none) return;
    if (!finding.is_warning || options_.is_strict) has_failed = true;
    if (shown_.insert(finding.identity()).second) fmt::print(stderr, "{}\n", finding.text());
  }

  std::atomic<bool> has_failed = false;

 private:
  sanitizer::Options options_;
  std::set<std::string> shown_;
};

// An output is something that the user asked to have written. Its contents are computed after the shader has run.
struct Output {
  std::string path;  // An empty path means the standard output.
  std::function<std::string()> contents;
};

Output output_of_port(const Array& array, const std::string& name, const std::string& path) {
  if (extension_of(path) != ".png") return {path, [=, &array] { return serialize(array, name, path); }};
  if (array.shape.size() != 3 || element_of(array).type != Type::f32)
    fail("{}: only a fragment shader's floats can be written as PNG", path);
  return {path, [&array] { return picture_to_png(array); }};
}

Output parse_output(Bindings& bindings, AddressedBuffers& addressed, const Ports* ports, const std::string& text) {
  const bool has_path = text.find('=') != std::string::npos;
  if (ports != nullptr && !has_path && kPictureExtensions.contains(extension_of(text))) {
    if (ports->output("") == nullptr) fail("{}: the shader writes no colour at location 0", text);
    return output_of_port(*ports->output(""), "", text);
  }
  const Assignment assignment(has_path ? text : text + "=", "--output");
  if (const Array* array = ports != nullptr ? ports->output(assignment.name) : nullptr)
    return output_of_port(*array, assignment.name, assignment.value);
  if (addressed.contains(assignment.name))
    return {assignment.value, addressed.output(assignment.name, assignment.value)};
  return {assignment.value, bindings.output(assignment.name, assignment.value)};
}

std::vector<Output> parse_outputs(Bindings& bindings, AddressedBuffers& addressed, const Ports* ports,
                                  std::span<const std::string> texts) {
  std::vector<Output> outputs;
  for (const std::string& text : texts) {
    Output output = parse_output(bindings, addressed, ports, text);
    if (!output.path.empty() && std::ranges::count(outputs, output.path, &Output::path) != 0)
      fail("{}: two outputs go there", output.path);
    outputs.push_back(std::move(output));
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

// Only a regular file is examined, because reading a pipe here would leave nothing for the loader.
bool is_latte_container(const std::string& path) {
  return std::filesystem::is_regular_file(path) && latte::is_container(read_file(path));
}

bool has_latte_vertex_program(const std::string& path) {
  const std::string file = read_file(path);
  return std::ranges::any_of(latte::read_programs(file),
                             [](const latte::Binary& it) { return it.kind == latte::ProgramKind::vertex; });
}

// Loads the shader, and puts the vertex shader that feeds it, if there is one, before it in the result.
std::vector<Shader> load_stages(const RunOptions& options, const Settings& settings, const Triple& workgroups) {
  ShaderOptions last = options;
  const bool is_container = is_latte_container(options.shader);
  if (is_container && last.stage.empty()) last.stage = "fragment";
  std::vector<Shader> stages;
  stages.push_back(last.load(options.shader, settings, kChecks, workgroups));
  const Interface& interface = stages[0].module.interface;
  if (!interface.is_rasterized()) {
    if (!options.size.empty() || !options.vertex_shader.empty())
      fail("{}: --size and --vertex are only for fragment shaders", options.shader);
    if (!options.attributes.empty() && !interface.is_graphics())
      fail("{}: a compute shader has no attributes", options.shader);
    return stages;
  }
  if (options.workgroups != "1") fail("{}: a fragment shader takes --size, not --groups", options.shader);
  const bool has_its_own = options.vertex_shader.empty() && is_container && has_latte_vertex_program(options.shader);
  if (has_its_own || (!options.vertex_shader.empty() && options.vertex_shader != "none")) {
    const ShaderOptions first{.include_directories = options.include_directories,
                              .definitions = options.definitions,
                              .stage = "vertex",
                              .program = has_its_own ? options.program : 0,
                              .has_plain_products = options.has_plain_products};
    stages.insert(stages.begin(), first.load(has_its_own ? options.shader : options.vertex_shader, settings, kChecks));
  }
  return stages;
}

void fill_attributes(std::span<Ports> stages, const RunOptions& options, bool needs_all) {
  for (const std::string& text : options.attributes) {
    const Assignment assignment(text, "--attribute");
    with_place(fmt::format("{}: attribute '{}'", options.shader, assignment.name), [&] {
      const auto takes_it = [&](Ports& ports) { return ports.fill(assignment); };
      if (std::ranges::count_if(stages, takes_it) == 0 && needs_all) fail("there is no input of that name");
    });
  }
}

// Holds the state of one `lanewise run`, from loading the stages to writing the outputs.
class Runner {
 public:
  explicit Runner(const RunOptions& options) : options_(options) {}

  Exit run() {
    for (Shader& shader : stages_) {
      resources_.push_back(bindings_.bind(shader.module.interface));
      if (shader.module.interface.is_graphics())
        ports_.emplace_back(shader.module, extent_of(shader)).fill_from_corners();
    }
    fill_attributes(ports_, options_, true);
    const std::vector<std::byte> push_constants = make_push_constants(stages_, addressed_.options().push_constants);
    std::vector<Output> outputs =
        parse_outputs(bindings_, addressed_, ports_.empty() ? nullptr : &ports_.back(), options_.outputs);
    for (size_t stage = 0; stage < stages_.size(); ++stage) {
      if (stage != 0) {
        ports_[stage].fill_from(ports_[stage - 1]);
        fill_attributes({&ports_[stage], 1}, options_, false);
      }
      dispatch(stage, push_constants);
      if (terminal_.has_failed) return Exit::failed;
    }
    if (profiler_) add_profile(outputs, profiler_->lines());
    write(outputs);
    return Exit::success;
  }

 private:
  // A SPIR-V file may embed source text that exists nowhere else, so it is collected for findings and profiles to
  // quote.
  Sources sources() const {
    Sources sources;
    if (std::filesystem::is_regular_file(options_.shader)) {
      const std::string contents = read_file(options_.shader);
      sources.add_spirv(std::as_bytes(std::span(contents)));
    }
    return sources;
  }

  void add_profile(std::vector<Output>& outputs, const profiler::SourceProfile& lines) const {
    if (options_.prints_profile) outputs.push_back({"", [=, this] { return profile_as_text(lines, sources()); }});
    if (!options_.profile_page.empty())
      outputs.push_back({options_.profile_page, [=, this] { return profile_as_html(lines, sources()); }});
  }

  Extent extent_of(const Shader& shader) const {
    if (!shader.module.interface.is_rasterized())
      return stages_.size() > 1 ? kCorners : Extent{workgroups_[0], workgroups_[1]};
    return options_.size.empty() ? bindings_.first_extent().value_or(kDefaultExtent) : parse_extent(options_.size);
  }

  void dispatch(size_t stage, std::vector<std::byte> push_constants) {
    Shader& shader = stages_[stage];
    std::vector<const Descriptor*>& resources = resources_[stage];
    Triple workgroups = workgroups_;
    if (!ports_.empty()) {
      for (Array& buffer : ports_[stage].buffers()) resources.push_back(bindings_.describe(buffer));
      workgroups = ports_[stage].workgroups();
    }
    if (shader.reflection.kernel) {
      const NdRange range = range_of(options_, workgroups, shader.module.interface.workgroup_size);
      std::memcpy(push_constants.data(), &range, sizeof(range));
    }
    Target target = options_.target_for(shader, settings_, kChecks);
    // The sanitizer finds these buffers in the table of allocations, as it does a Vulkan program's.
    target.checks_device_addresses = shader.reflection.uses_addresses && !settings_.sanitizer;
    if (target.checks_device_addresses) addressed_.bind(shader.module.interface, resources);
    if (stage + 1 == stages_.size() && (options_.prints_profile || !options_.profile_page.empty()))
      resources.push_back(profiler_.emplace(shader.module, target.subgroup_size).counters());
    target.known_states = known_states(shader.module.interface, resources);
    const ShaderContext context{settings_.sanitizer ? sources() : Sources()};
    make_kernel(std::move(shader.module), settings_, {target, options_.passes, &context})
        ->run({resources, push_constants, workgroups, {}, &terminal_, settings_.threads, &terminal_.has_failed});
  }

  const RunOptions& options_;
  Settings settings_ = load_settings(options_.overrides());
  Triple workgroups_ = parse_triple(options_.workgroups, "--groups");
  std::vector<Shader> stages_ = load_stages(options_, settings_, workgroups_);
  AddressedBuffers addressed_{stages_, options_};
  Bindings bindings_{stages_, addressed_.options(), settings_};
  std::vector<std::vector<const Descriptor*>> resources_;
  std::vector<Ports> ports_;
  Terminal terminal_{settings_};
  std::optional<profiler::Profiler> profiler_;
};

}  // namespace

Exit run(const RunOptions& options) { return Runner(options).run(); }

}  // namespace lanewise::cli
