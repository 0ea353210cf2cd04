#include "python/program.h"

#include <cstring>

#include "cli/inputs/bindings.h"
#include "cli/inputs/push_constants.h"
#include "runtime/environment.h"
#include "support/text.h"
#include "tools/finding_sink.h"
#include "tools/load_settings.h"

namespace lanewise::python {
namespace {

constexpr BoundsChecks kChecks = BoundsChecks::reported;
constexpr cli::Triple kOneWorkgroup = {1, 1, 1};

// Gathers a dispatch's printed text and findings.
class Collector final : public sanitizer::FindingSink {
 public:
  Collector(const Module& module, const Sources& sources) : module_(module), sources_(sources) {}

  void print(std::string_view text) override { outcome.printed += text; }
  void report(std::string_view text) override { collect({.bug = sanitizer::Bug::out_of_bounds, .error = parse(text)}); }
  void collect(const sanitizer::Finding& finding) override { outcome.report.findings.push_back(finding); }

  Outcome outcome;

 private:
  // Without the sanitizer, the only findings come from bounds checks. Those are plain text that starts with the place,
  // as Module::describe writes it.
  sanitizer::Diagnostic parse(std::string_view text) const {
    constexpr std::string_view kSeparator = ": ";
    for (uint32_t file = 0; file < module_.files.size(); ++file) {
      const std::string prefix = module_.files[file] + ':';
      if (!text.starts_with(prefix)) continue;
      const size_t end = text.find(kSeparator, prefix.size());
      if (const auto line = parse_number<uint32_t>(text.substr(prefix.size(), end - prefix.size())))
        return {sources_.place_of(module_, {file, *line}), std::string(text.substr(end + kSeparator.size()))};
    }
    if (text.starts_with(module_.name)) text.remove_prefix(module_.name.size() + kSeparator.size());
    return {{module_.name}, std::string(text)};
  }

  const Module& module_;
  const Sources& sources_;
};

Settings settings_for(const Options& options) {
  Settings settings = Settings::from_environment(options.overrides());
  if (options.sanitizes) settings.sanitizer = sanitizer_options();
  return with_tools(std::move(settings));
}

// Findings quote these texts, because the shader may have no file, or one that has changed since it was read.
Sources sources_of(const std::string& path, const std::string& contents) {
  Sources sources;
  if (spirv::has_magic_number(std::as_bytes(std::span(contents)))) {
    sources.add_spirv(std::as_bytes(std::span(contents)));
  } else {
    sources.add_text(path, contents);
  }
  return sources;
}

}  // namespace

Program::Program(Options options)
    : options_(std::move(options)),
      settings_(settings_for(options_)),
      shader_(options_.load(options_.shader, settings_, kChecks, kOneWorkgroup)),
      target_(options_.target_for(shader_, settings_, kChecks)),
      context_{sources_of(options_.shader, options_.contents.value_or(""))} {
  const Interface& interface = shader_.module.interface;
  if (interface.is_graphics()) fail("{}: only a compute shader or a kernel can run on arrays", options_.shader);
  if (shader_.reflection.uses_addresses)
    fail("{}: it uses device addresses, which only a Vulkan program can give", options_.shader);
  target_.has_calls = settings_.engine->info().has_calls;
  if (std::ranges::count(interface.resources, 0U, &Resource::count) == 0) variants_for(interface, kOneWorkgroup);
}

std::shared_ptr<Variants> Program::variants_for(const Interface& bound, const cli::Triple& workgroups) {
  Shape shape;
  for (const Resource& resource : bound.resources) shape.descriptor_counts.push_back(resource.count);
  for (size_t axis = 0; axis < workgroups.size() && shader_.reflection.kernel; ++axis)
    shape.has_wide_ids |= uint64_t{workgroups[axis]} * bound.workgroup_size[axis] > UINT32_MAX;
  return variants_.find_or_make(shape, [&] {
    Module module = shape.has_wide_ids ? options_.load(options_.shader, settings_, kChecks, workgroups).module
                                       : shader_.module.clone();
    module.interface.resources = bound.resources;
    // The sanitizer needs the variables left in memory, where it can check them.
    run_passes(module, {settings_.sanitizer ? PipelineStep(pass::inline_calls) : kInlining}, target_);
    add_stop_checks(module);
    return std::make_shared<Variants>(std::move(module), settings_, target_, nullptr, context_);
  });
}

Outcome Program::run(const Options& arguments, std::span<const LentArray> arrays, StopFlag& stop) {
  const std::span stages(&shader_, 1);
  const cli::Triple workgroups = cli::parse_triple(arguments.workgroups, "--groups");
  cli::Bindings bindings(stages, arguments, settings_);
  for (const auto& [name, layout, memory] : arrays) bindings.lend(name, layout, memory);
  Interface interface = shader_.module.interface;
  std::vector<const Descriptor*> resources = bindings.bind(interface);
  const Descriptor flag = descriptor_of(stop);
  resources.push_back(&flag);

  std::vector<std::byte> push_constants = cli::make_push_constants(stages, arguments.push_constants);
  if (shader_.reflection.kernel) {
    const NdRange range = cli::range_of(arguments, workgroups, interface.workgroup_size);
    std::memcpy(push_constants.data(), &range, sizeof(range));
  }
  Collector collector(shader_.module, context_.sources);
  const std::shared_ptr<const Kernel> kernel = variants_for(interface, workgroups)->kernel_for(resources);
  kernel->run({resources, push_constants, workgroups, {}, &collector, settings_.threads, &stop.is_set});
  return std::move(collector.outcome);
}

}  // namespace lanewise::python
