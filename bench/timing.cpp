#include "timing.h"

#include <chrono>
#include <cmath>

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

double best_milliseconds(unsigned runs, const std::function<void()>& action) {
  double best = INFINITY;
  for (unsigned run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    action();
    best = std::min(best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

Measurement time_commands(host::Session& session, unsigned runs, const std::function<VkCommandBuffer()>& prepare) {
  VkCommandBuffer commands = nullptr;
  // A driver may leave compiling until the first use.
  const double first = best_milliseconds(1, [&] { session.run(commands = prepare()); });
  const double best = best_milliseconds(runs, [&] { session.run(commands); });
  return {best, first - best};
}

Words compile_shader(const std::string& path) {
  SourceOptions options{.path = std::filesystem::path(LANEWISE_BENCH) / path};
  if (path.ends_with(".vert")) options.stage = Stage::vertex;
  if (path.ends_with(".frag")) options.stage = Stage::fragment;
  return compile_source(read_file(options.path), options);
}

}  // namespace lanewise::bench
