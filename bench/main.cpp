// Times the kernels on Vulkan drivers and as plain C++, or the scenes on the drivers, and checks that all agree.

#include <CLI/CLI.hpp>
#include <thread>

#include "scenes.h"
#include "support/error.h"
#include "support/files.h"
#include "table.h"
#include "workloads.h"

namespace lanewise::bench {
namespace {

constexpr std::chrono::milliseconds kOpenMpSpinTime{250};

Measurement measure_native(Workload workload, unsigned runs) {
  native::Inputs inputs{.push = workload.push, .groups = workload.groups[0]};
  for (Words& buffer : workload.buffers) inputs.buffers.push_back(buffer.data());
  const double time = best_milliseconds(runs, [&] { workload.native(inputs); });
  std::this_thread::sleep_for(kOpenMpSpinTime);  // or its threads would spin while a driver is timed
  return {time, 0, workload.buffers[0]};
}

Measurement measure(const Driver& driver, const Workload& workload, unsigned runs) {
  const Words spirv = compile_shader("kernels/" + workload.name + ".comp");
  const std::unique_ptr<host::Session> opened = driver.open();
  host::Session& session = *opened;
  std::vector<host::Buffer> buffers;
  std::vector<VkDescriptorBufferInfo> descriptors;
  for (const Words& contents : workload.buffers) {
    descriptors.push_back(buffers.emplace_back(session.make_buffer(contents)).whole());
  }
  Measurement measured = time_commands(session, runs, [&] {
    const host::Pipeline pipeline = session.make_pipeline(spirv, descriptors, {driver.subgroup_size});
    return session.record([&](VkCommandBuffer commands) {
      pipeline.bind(commands, workload.push);
      vkCmdDispatch(commands, workload.groups[0], workload.groups[1], 1);
    });
  });
  measured.result.assign(buffers[0].words.begin(), buffers[0].words.end());
  const host::PipelineOptions cached{.subgroup_size = driver.subgroup_size,
                                     .cache = session.make(vkCreatePipelineCache, vkDestroyPipelineCache,
                                                           {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO})};
  measured.cached_milliseconds = best_milliseconds(3, [&] { session.make_pipeline(spirv, descriptors, cached); });
  return measured;
}

Table compare(std::span<const Driver> drivers, const std::vector<Workload>& chosen, unsigned runs) {
  Table table("native", drivers);
  for (const Workload& workload : chosen) {
    const Measurement native = measure_native(workload, runs);
    table.begin_row(workload.name, native.milliseconds);
    for (const Driver& driver : drivers) {
      const Measurement measured = measure(driver, workload, runs);
      table.add(measured, workload.agrees(measured.result, native.result));
    }
  }
  return table;
}

// The first driver is the reference.
Table compare(std::span<const Driver> drivers, const std::vector<Scene>& chosen, unsigned runs) {
  Table table(drivers[0].name, drivers);
  for (const Scene& scene : chosen) {
    const Measurement first = scene.measure(drivers[0], runs);
    table.begin_row(scene.name, first.milliseconds);
    table.add(first, true);
    for (const Driver& driver : drivers.subspan(1)) {
      const Measurement measured = scene.measure(driver, runs);
      table.add(measured, look_alike(measured.result, first.result));
    }
  }
  return table;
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

// From NAME:VARIABLE=VALUE.
void add_variable(std::span<Driver> drivers, const std::string& text) {
  const size_t colon = text.find(':');
  const size_t equals = text.find('=', colon);
  const auto driver = std::ranges::find(drivers, text.substr(0, colon), &Driver::name);
  if (equals == std::string::npos || driver == drivers.end())
    fail("--set '{}' is not a driver's NAME:VARIABLE=VALUE", text);
  driver->variables[text.substr(colon + 1, equals - colon - 1)] = text.substr(equals + 1);
}

int run(int count, const char* const* arguments) {
  CLI::App app("Times compute kernels on Vulkan drivers for the CPU, and as plain C++.");
  std::vector<std::string> drivers;
  std::vector<std::string> only;
  unsigned runs = 20;
  bool draws = false;
  std::vector<std::string> variables;
  std::string chart;
  app.add_option("drivers", drivers)->type_name("NAME=MANIFEST[@SIZE]")->required();
  app.add_flag("--scenes", draws, "Draw the scenes instead");
  app.add_option("--only", only, "Kernels or scenes to run")->delimiter(',')->allow_extra_args(false);
  app.add_option("--runs", runs, "The best of this many counts")->check(CLI::PositiveNumber);
  app.add_option("--set", variables, "For one driver")->type_name("NAME:VARIABLE=VALUE")->allow_extra_args(false);
  app.add_option("--chart", chart, "Write the results as SVG")->type_name("FILE");
  CLI11_PARSE(app, count, arguments);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);  // NOLINT(concurrency-mt-unsafe): no other thread runs yet
  setenv("LANEWISE_CACHE", "off", 1);              // NOLINT(concurrency-mt-unsafe)
  std::vector<Driver> all(drivers.begin(), drivers.end());
  for (const std::string& text : variables) add_variable(all, text);
  const Table table =
      draws ? compare(all, choose(scenes(), only), runs) : compare(all, choose(workloads(), only), runs);
  table.print_means();
  if (!table.is_right()) return 1;
  if (!chart.empty()) write_files(std::array{OutputFile{chart, table.chart()}});
  return 0;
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
