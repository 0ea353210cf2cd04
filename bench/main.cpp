// This is lanewise_bench. It times the kernels on Vulkan and OpenCL drivers and as plain C++, or the scenes on Vulkan
// drivers, and checks that all the results agree. docs/performance.md has its commands.

#include <CLI/CLI.hpp>
#include <thread>

#include "opencl.h"
#include "scenes.h"
#include "status.h"
#include "support/error.h"
#include "support/files.h"
#include "table.h"
#include "workloads.h"

namespace lanewise::bench {
namespace {

constexpr std::chrono::milliseconds kOpenMpSpinTime{250};
constexpr unsigned kLaunchesPerRun = 250;

Measurement measure_native(Workload workload, unsigned runs) {
  native::Inputs inputs{.push = workload.push, .groups = workload.groups[0]};
  for (Words& buffer : workload.buffers) inputs.buffers.push_back(buffer.data());
  const double time = best_milliseconds(runs, [&] { workload.native(inputs); });
  // OpenMP's threads spin for a while after their work, which would slow the driver that is timed next.
  std::this_thread::sleep_for(kOpenMpSpinTime);
  return {{time}, workload.buffers[0]};
}

Measurement measure_vulkan(const Driver& driver, const Workload& workload, unsigned runs) {
  const Words spirv = compile_shader("kernels/" + workload.name + ".comp");
  const std::unique_ptr<host::Session> opened = driver.open();
  host::Session& session = *opened;
  std::vector<host::Buffer> buffers;
  std::vector<VkDescriptorBufferInfo> descriptors;
  for (const Words& contents : workload.buffers) {
    descriptors.push_back(buffers.emplace_back(session.make_buffer(contents)).whole());
  }
  Times times = time_commands(session, runs, [&] {
    const host::Pipeline pipeline = session.make_pipeline(spirv, descriptors, {driver.subgroup_size});
    return session.record([&](VkCommandBuffer commands) {
      pipeline.bind(commands, workload.push);
      vkCmdDispatch(commands, workload.groups[0], workload.groups[1], 1);
    });
  });
  const host::PipelineOptions cached{.subgroup_size = driver.subgroup_size,
                                     .cache = session.make(vkCreatePipelineCache, vkDestroyPipelineCache,
                                                           {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO})};
  times.cached_milliseconds = best_milliseconds(3, [&] { session.make_pipeline(spirv, descriptors, cached); });
  return {times, {buffers[0].words.begin(), buffers[0].words.end()}};
}

// Holds the times of a whole run. They mean nothing unless every result was right.
struct Comparison {
  Table table;
  bool is_right = true;

  void report_wrong(const std::string& name, const Driver& driver, std::string_view reference) {
    fmt::print(stderr, "{}: the result on {} differs from that of {}\n", name, driver.name, reference);
    is_right = false;
  }
};

Comparison compare(std::span<const Driver> drivers, const std::vector<Workload>& chosen, unsigned runs) {
  Comparison comparison{Table(drivers)};
  for (const Workload& workload : chosen) {
    const Measurement native = measure_native(workload, runs);
    Table::Row row{workload.name, workload.purpose, native.times.milliseconds};
    for (const Driver& driver : drivers) {
      const Measurement measured =
          driver.is_opencl() ? measure_opencl(driver, workload, runs) : measure_vulkan(driver, workload, runs);
      if (!workload.agrees(measured.result, native.result)) comparison.report_wrong(workload.name, driver, "C++");
      row.cells.push_back(measured.times);
    }
    comparison.table.add(std::move(row));
  }
  return comparison;
}

// The first driver's picture is the one that the others must match.
Comparison compare(std::span<const Driver> drivers, const std::vector<Scene>& chosen, unsigned runs) {
  if (std::ranges::any_of(drivers, &Driver::is_opencl)) fail("an OpenCL driver cannot draw the scenes");
  Comparison comparison{Table(drivers)};
  for (const Scene& scene : chosen) {
    const Measurement first = scene.measure(drivers[0], runs);
    Table::Row row{.name = scene.name, .purpose = scene.purpose, .cells = {first.times}};
    for (const Driver& driver : drivers.subspan(1)) {
      const Measurement measured = scene.measure(driver, runs);
      if (!look_alike(measured.result, first.result)) comparison.report_wrong(scene.name, driver, drivers[0].name);
      row.cells.push_back(measured.times);
    }
    comparison.table.add(std::move(row));
  }
  return comparison;
}

void print_launch_times(std::span<const Driver> drivers, unsigned runs) {
  if (std::ranges::none_of(drivers, &Driver::is_opencl)) return;
  fmt::print("\n| Driver | An empty kernel, µs |\n|---|--:|\n");
  for (const Driver& driver : drivers) {
    if (driver.is_opencl())
      fmt::print("| {} | {:.2f} |\n", driver.name, 1000 * launch_milliseconds(driver, runs * kLaunchesPerRun));
  }
}

template <class Case>
std::vector<Case> choose(std::vector<Case> all, const std::vector<std::string>& only) {
  for (const std::string& name : only) {
    if (std::ranges::count(all, name, &Case::name) == 0)
      fail("--only names '{}', which is not in {}", name, LANEWISE_BENCH);
  }
  std::erase_if(all, [&](const Case& each) { return !only.empty() && std::ranges::count(only, each.name) == 0; });
  return all;
}

// Reads an argument of the form NAME:VARIABLE=VALUE.
void add_variable(std::span<Driver> drivers, const std::string& text) {
  const size_t colon = text.find(':');
  const size_t equals = text.find('=', colon);
  const auto driver = std::ranges::find(drivers, text.substr(0, colon), &Driver::name);
  if (equals == std::string::npos || driver == drivers.end())
    fail("--set '{}' is not a driver's NAME:VARIABLE=VALUE", text);
  driver->variables[text.substr(colon + 1, equals - colon - 1)] = text.substr(equals + 1);
}

int run(int count, const char* const* arguments) {
  CLI::App app("Times compute kernels on Vulkan and OpenCL drivers for the CPU, and as plain C++.");
  std::vector<std::string> drivers;
  std::vector<std::string> only;
  unsigned runs = 20;
  bool draws = false;
  std::vector<std::string> variables;
  std::string chart;
  app.add_option("drivers", drivers, "A manifest is Vulkan's .json file or OpenCL's .icd file")
      ->type_name("NAME=MANIFEST[@SIZE]")
      ->required();
  app.add_flag("--scenes", draws, "Draw the scenes instead");
  app.add_option("--only", only, "Kernels or scenes to run")->delimiter(',')->allow_extra_args(false);
  app.add_option("--runs", runs, "How many times to run each; the best time counts")->check(CLI::PositiveNumber);
  app.add_option("--set", variables, "Set an environment variable for one driver")
      ->type_name("NAME:VARIABLE=VALUE")
      ->allow_extra_args(false);
  app.add_option("--chart", chart, "Write the results as SVG")->type_name("FILE");
  CLI11_PARSE(app, count, arguments);
  // Compile times are for cold starts, so every driver's cache on disk is turned off.
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs yet
  setenv("LANEWISE_CACHE", "off", 1);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  setenv("POCL_KERNEL_CACHE", "0", 1);
  // NOLINTEND(concurrency-mt-unsafe)
  std::vector<Driver> all(drivers.begin(), drivers.end());
  for (const std::string& text : variables) add_variable(all, text);
  const auto [table, is_right] =
      draws ? compare(all, choose(scenes(), only), runs) : compare(all, choose(workloads(), only), runs);
  if (!is_right) return 1;
  table.print_means();
  print_launch_times(all, runs);
  if (!chart.empty()) write_files(std::array{OutputFile{chart, table.chart()}});
  return 0;
}

}  // namespace
}  // namespace lanewise::bench

int main(int count, char** arguments) { return lanewise::bench::status_of(lanewise::bench::run, count, arguments); }
