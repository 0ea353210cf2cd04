#include "timing.h"

#include "frontend/glsl/source.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace lanewise::bench {

Driver::Driver(const std::string& text) : name(text.substr(0, text.find('='))) {
  if (name == text) fail("'{}' is not NAME=MANIFEST[@SIZE]", text);
  manifest = text.substr(name.size() + 1);
  const size_t at = manifest.rfind('@');
  subgroup_size = parse_number<uint32_t>(manifest.substr(at + 1)).value_or(0);
  if (subgroup_size != 0) manifest.erase(at);
  if (!std::filesystem::is_regular_file(manifest))
    fail("{}: the manifest of '{}' is missing; bench/get-peers installs the peers", manifest, name);
  if (is_opencl() && subgroup_size != 0) fail("'{}': only a Vulkan driver takes @SIZE", text);
}

// NOLINTBEGIN(concurrency-mt-unsafe): no driver is running
std::unique_ptr<host::Session> Driver::open() const {
  std::map<std::string, std::string> before;
  for (const auto& [variable, value] : variables) {
    if (const char* old = getenv(variable.c_str())) before[variable] = old;
    setenv(variable.c_str(), value.c_str(), 1);
  }
  auto session = std::make_unique<host::Session>(host::SessionOptions{manifest});
  for (const auto& [variable, value] : variables) unsetenv(variable.c_str());
  for (const auto& [variable, value] : before) setenv(variable.c_str(), value.c_str(), 1);
  return session;
}
// NOLINTEND(concurrency-mt-unsafe)

Times time_kernel(unsigned runs, const std::function<void()>& prepare, const std::function<void()>& run) {
  const double first = best_milliseconds(1, [&] {
    prepare();
    run();
  });
  const double best = best_milliseconds(runs, run);
  return {best, first - best};
}

Times time_commands(host::Session& session, unsigned runs, const std::function<VkCommandBuffer()>& prepare) {
  VkCommandBuffer commands = nullptr;
  return time_kernel(runs, [&] { commands = prepare(); }, [&] { session.run(commands); });
}

Words compile_shader(const std::string& path) {
  SourceOptions options{.path = std::filesystem::path(LANEWISE_BENCH) / path};
  if (path.ends_with(".vert")) options.stage = Stage::vertex;
  if (path.ends_with(".frag")) options.stage = Stage::fragment;
  return compile_source(read_file(options.path), options);
}

}  // namespace lanewise::bench
