// Times the kernels on Vulkan drivers and as plain C++, and checks that all give the same results.

#include <fmt/format.h>
#include <omp.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <cmath>

#include "frontend/source/source.h"
#include "host/host.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "workloads.h"

namespace lanewise::bench {
namespace {

// NAME=MANIFEST[@SIZE]
struct Driver {
  std::string name;
  std::string manifest;
  uint32_t subgroup_size = 0;
  double log_ratios = 0;
  double log_compile_times = 0;

  explicit Driver(const std::string& text) : name(text.substr(0, text.find('='))) {
    if (name == text) fail("'{}' is not NAME=MANIFEST[@SIZE]", text);
    manifest = text.substr(name.size() + 1);
    const size_t at = manifest.rfind('@');
    subgroup_size = parse_number<uint32_t>(manifest.substr(at + 1)).value_or(0);
    if (subgroup_size != 0) manifest.erase(at);
  }
};

double best_milliseconds(unsigned runs, const std::function<void()>& action) {
  double best = INFINITY;
  for (unsigned run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    action();
    best = std::min(best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

struct Measurement {
  double milliseconds = 0;
  double compile_milliseconds = 0;
  Words result;
};

Measurement measure_native(Workload workload, unsigned runs) {
  native::Inputs inputs{.push = workload.push, .groups = workload.groups[0]};
  for (Words& buffer : workload.buffers) inputs.buffers.push_back(buffer.data());
  const double time = best_milliseconds(runs, [&] { workload.native(inputs); });
  omp_pause_resource_all(omp_pause_soft);  // its threads would spin while a driver is timed
  return {time, 0, workload.buffers[0]};
}

Measurement measure(const Driver& driver, const Workload& workload, unsigned runs) {
  const std::string path = fmt::format("{}/{}.comp", LANEWISE_KERNELS, workload.name);
  const Words spirv = compile_source(read_file(path), {.path = path});
  host::Session session({driver.manifest});
  std::vector<host::Buffer> buffers;
  std::vector<VkDescriptorBufferInfo> descriptors;
  for (const Words& contents : workload.buffers) {
    descriptors.push_back({buffers.emplace_back(session.make_buffer(contents)).handle, 0, VK_WHOLE_SIZE});
  }
  VkCommandBuffer dispatch = nullptr;
  // A driver may leave compiling until the first dispatch.
  const double first = best_milliseconds(1, [&] {
    const host::Pipeline pipeline = session.make_pipeline(spirv, descriptors, {driver.subgroup_size});
    dispatch = session.record([&](VkCommandBuffer commands) {
      pipeline.bind(commands, workload.push);
      vkCmdDispatch(commands, workload.groups[0], workload.groups[1], 1);
    });
    session.run(dispatch);
  });
  const double best = best_milliseconds(runs, [&] { session.run(dispatch); });
  return {best, first - best, {buffers[0].words.begin(), buffers[0].words.end()}};
}

bool compare(std::vector<Driver> drivers, std::span<const Workload> chosen, unsigned runs) {
  fmt::print("{:<22}{:>8}", "best ms (compile ms)", "native");
  for (const Driver& driver : drivers) fmt::print("{:>18}", driver.name);
  bool all_agree = true;
  for (const Workload& workload : chosen) {
    const Measurement native = measure_native(workload, runs);
    fmt::print("\n{:<22}{:8.2f}", workload.name, native.milliseconds);
    for (Driver& driver : drivers) {
      const Measurement measured = measure(driver, workload, runs);
      const bool agrees = workload.agrees(measured.result, native.result);
      fmt::print("{:>18}", agrees
                               ? fmt::format("{:.2f} ({:4.0f})", measured.milliseconds, measured.compile_milliseconds)
                               : "WRONG");
      all_agree &= agrees;
      driver.log_ratios += std::log(measured.milliseconds / native.milliseconds);
      driver.log_compile_times += std::log(measured.compile_milliseconds);
    }
  }
  const auto mean = [&](double logs) { return std::exp(logs / static_cast<double>(chosen.size())); };
  fmt::print("\n");
  for (const Driver& driver : drivers) {
    fmt::print("{}: {:.2f}x native time, compile {:.0f} ms (geometric means)\n", driver.name, mean(driver.log_ratios),
               mean(driver.log_compile_times));
  }
  return all_agree;
}

int run(int count, const char* const* arguments) {
  CLI::App app("Times compute kernels on Vulkan drivers for the CPU, and as plain C++.");
  std::vector<std::string> drivers;
  std::vector<std::string> only;
  unsigned runs = 20;
  app.add_option("drivers", drivers)->type_name("NAME=MANIFEST[@SIZE]")->required();
  app.add_option("--only", only, "Kernels to run")->delimiter(',')->allow_extra_args(false);
  app.add_option("--runs", runs, "The best of this many counts")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, count, arguments);
  std::vector<Workload> chosen = workloads();
  std::erase_if(chosen,
                [&](const Workload& each) { return !only.empty() && std::ranges::count(only, each.name) == 0; });
  if (chosen.size() < only.size()) fail("--only names a kernel that is not in {}", LANEWISE_KERNELS);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);  // NOLINT(concurrency-mt-unsafe): no other thread runs yet
  setenv("LANEWISE_CACHE", "off", 1);              // NOLINT(concurrency-mt-unsafe)
  return compare(std::vector<Driver>(drivers.begin(), drivers.end()), chosen, runs) ? 0 : 1;
}

}  // namespace
}  // namespace lanewise::bench

int main(int count, char** arguments) {
  try {
    return lanewise::bench::run(count, arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
