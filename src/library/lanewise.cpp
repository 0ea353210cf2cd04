// Implements the public library that include/lanewise/lanewise.h declares.

#include "lanewise/lanewise.h"

#include <algorithm>
#include <deque>

#include "frontend/latte/latte.h"
#include "frontend/load.h"
#include "spirv/write/backend.h"
#include "support/error.h"
#include "support/files.h"
#include "support/float_mode.h"
#include "tools/finding_sink.h"
#include "tools/load_settings.h"

namespace lanewise {
namespace {

// Runs an action in the default floating-point mode, which the folding of constants relies on, and turns an InputError
// into the library's public exception.
auto guarded(const std::invocable auto& action) {
  const DefaultFloatMode mode;
  try {
    return action();
  } catch (const InputError& error) {
    throw Error(error.what());
  }
}

// Gathers a run's printed text and findings into its result.
class Collector final : public sanitizer::FindingSink {
 public:
  void print(std::string_view text) override { result.printed += text; }
  void report(std::string_view finding) override { result.findings.emplace_back(finding); }
  void collect(const sanitizer::Finding& finding) override { report(finding.text()); }

  RunResult result;
};

Settings settings_for(const ComputeOptions& options) {
  const std::string size = options.subgroup_size != 0 ? std::to_string(options.subgroup_size) : "";
  return load_settings({{options.target, "the target"}, {size, "the subgroup size"}});
}

Shader load(const std::filesystem::path& name, std::string_view contents, const ComputeOptions& options,
            const Settings& settings) {
  const auto specialize = [&](const SpecializationConstant& constant) {
    const auto found = options.specializations.find(constant.id);
    return found != options.specializations.end() ? std::optional(found->second) : std::nullopt;
  };
  const spirv::ReadOptions reading{.entry_point = options.entry_point,
                                   .specialize = specialize,
                                   .is_for_checking = true,
                                   .capabilities = settings.capabilities(),
                                   .is_for_sanitizer = settings.sanitizer.has_value()};
  Shader shader = load_shader(name, contents, {options.include_directories, options.definitions, reading});
  for (const auto& [id, bits] : options.specializations) {
    if (std::ranges::count(shader.reflection.specialization_constants, id, &SpecializationConstant::id) == 0)
      fail("{}: there is no specialisation constant {}", name.string(), id);
  }
  return shader;
}

void check_is_plain(const Shader& shader) {
  const std::string& name = shader.module.name;
  if (shader.reflection.kernel) fail("{}: an OpenCL kernel needs the OpenCL driver", name);
  if (shader.reflection.uses_addresses) fail("{}: device addresses need the Vulkan driver", name);
  for (const Resource& resource : shader.module.interface.resources) {
    if (resource.kind != Resource::Kind::buffer || resource.count != 1)
      fail("{}: '{}' is not a single buffer, so it needs the Vulkan driver", name, resource.name);
  }
}

}  // namespace

// Holds the loaded and compiled shader behind the public class.
struct ComputeShader::Compiled {
  Compiled(const std::filesystem::path& path, std::string_view contents, const ComputeOptions& options)
      : name(path.string()), settings(settings_for(options)) {
    Shader shader = load(path, contents, options, settings);
    check_is_plain(shader);
    for (const PushConstant& member : shader.reflection.push_constants) {
      for (const auto& [scalar, offset] : member.scalars)
        push_bytes = std::max<size_t>(push_bytes, offset + byte_size(scalar.type));
    }
    const Target target{settings.default_subgroup_size(), BoundsChecks::reported};
    kernel = make_kernel(std::move(shader.module), settings, {target});
  }

  Descriptor descriptor_for(const Resource& resource, std::span<const BufferBinding> buffers) const {
    const auto found = std::ranges::find_if(buffers, [&](const BufferBinding& each) {
      return each.set == resource.set && each.binding == resource.binding;
    });
    if (found == buffers.end())
      fail("{}: buffer '{}' (set {}, binding {}) is missing", name, resource.name, resource.set, resource.binding);
    if (found->bytes.size() > kMaxBufferBytes)
      fail("{}: buffer '{}' exceeds the limit of {} bytes", name, resource.name, kMaxBufferBytes);
    return {found->bytes.data(), static_cast<uint32_t>(found->bytes.size())};
  }

  std::string name;
  Settings settings;
  size_t push_bytes = 0;
  std::unique_ptr<Kernel> kernel;
};

ComputeShader::ComputeShader(const std::filesystem::path& file, const ComputeOptions& options)
    : ComputeShader(file, guarded([&] { return read_file(file); }), options) {}

ComputeShader::ComputeShader(const std::filesystem::path& name, std::string_view contents,
                             const ComputeOptions& options)
    : compiled_(guarded([&] { return std::make_shared<const Compiled>(name, contents, options); })) {}

std::array<uint32_t, 3> ComputeShader::workgroup_size() const { return compiled_->kernel->interface().workgroup_size; }

uint32_t ComputeShader::subgroup_size() const { return compiled_->settings.default_subgroup_size(); }

RunResult ComputeShader::run(std::array<uint32_t, 3> workgroups, const std::vector<BufferBinding>& buffers,
                             std::span<const std::byte> push_constants) const {
  return guarded([&] {
    const Compiled& compiled = *compiled_;
    if (push_constants.size() < compiled.push_bytes)
      fail("{}: it needs {} bytes of push constants, not {}", compiled.name, compiled.push_bytes,
           push_constants.size());
    std::deque<Descriptor> descriptors;
    std::vector<const Descriptor*> resources;
    for (const Resource& resource : compiled.kernel->interface().resources)
      resources.push_back(&descriptors.emplace_back(compiled.descriptor_for(resource, buffers)));
    Collector collector;
    compiled.kernel->run({resources, push_constants, workgroups, {}, &collector, compiled.settings.threads});
    return std::move(collector.result);
  });
}

std::vector<uint32_t> translate_latte(std::span<const std::byte> file, LatteStage stage, uint32_t index) {
  return guarded([&] {
    const auto kind = stage == LatteStage::vertex ? latte::ProgramKind::vertex : latte::ProgramKind::pixel;
    Shader shader =
        latte::read({reinterpret_cast<const char*>(file.data()), file.size()}, "Latte program", {kind, index});
    return to_spirv::compile(shader, to_spirv::Audience::driver).words;
  });
}

}  // namespace lanewise
