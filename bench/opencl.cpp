#include "opencl.h"

#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <sys/wait.h>
#include <unistd.h>

#include <CL/opencl.hpp>
#include <cstdio>

#include "support/error.h"
#include "support/files.h"

namespace lanewise::bench {
namespace {

using Measure = std::function<Measurement()>;

// This is the child's side. It writes the times and then the result, and returns the exit status.
int measure_and_write(const Driver& driver, const Measure& measure, std::FILE* file) {
  // NOLINTBEGIN(concurrency-mt-unsafe): a new process has one thread
  setenv("OCL_ICD_VENDORS", std::filesystem::absolute(driver.manifest).c_str(), 1);
  for (const auto& [variable, value] : driver.variables) setenv(variable.c_str(), value.c_str(), 1);
  // NOLINTEND(concurrency-mt-unsafe)
  try {
    const Measurement measured = measure();
    std::fwrite(&measured.times, sizeof(Times), 1, file);
    std::fwrite(measured.result.data(), sizeof(uint32_t), measured.result.size(), file);
    return std::fflush(file) == 0 ? 0 : 1;
  } catch (const cl::BuildError& error) {
    for (const auto& [device, log] : error.getBuildLog()) fmt::print(stderr, "{}\n", log);
  } catch (const cl::Error& error) {
    if (error.err() == CL_PLATFORM_NOT_FOUND_KHR) {
      fmt::print(stderr, "the driver's library does not load; it may need a newer libstdc++, given in LD_PRELOAD\n");
    } else {
      fmt::print(stderr, "{} gave OpenCL error {}\n", error.what(), error.err());
    }
  }
  return 1;
}

Measurement in_child_process(const Driver& driver, size_t result_words, const Measure& measure) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  std::fflush(stdout);
  const pid_t child = file ? fork() : -1;
  if (child == 0) _exit(measure_and_write(driver, measure, file.get()));
  int status = -1;
  if (child > 0) waitpid(child, &status, 0);
  Measurement measured{.result = Words(result_words)};
  if (status != 0 || std::fseek(file.get(), 0, SEEK_SET) != 0 ||
      std::fread(&measured.times, sizeof(Times), 1, file.get()) != 1 ||
      std::fread(measured.result.data(), sizeof(uint32_t), result_words, file.get()) != result_words) {
    fail("the OpenCL driver '{}' ({}) did not run the kernel", driver.name, driver.manifest);
  }
  return measured;
}

// Holds the first device of the only platform that the loader sees.
struct Device {
  cl::Device device = cl::Device::getDefault();
  cl::Context context{device};
  cl::CommandQueue queue{context, device};

  cl::Kernel build(const std::string& source, const std::string& name) const {
    const cl::Program program(context, source);
    program.build();
    return {program, name.c_str()};
  }

  void run(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local) const {
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
    queue.finish();
  }
};

Measurement time_workload(const std::string& source, Workload workload, unsigned runs) {
  const Device device;
  std::vector<cl::Buffer> buffers;
  for (Words& words : workload.buffers)
    buffers.emplace_back(device.context, CL_MEM_COPY_HOST_PTR, std::span(words).size_bytes(), words.data());
  cl::Kernel kernel;
  cl::NDRange global;
  cl::NDRange local;
  const auto prepare = [&] {
    kernel = device.build(source, workload.name);
    cl_uint index = 0;
    for (const cl::Buffer& buffer : buffers) kernel.setArg(index++, buffer);
    for (const uint32_t word : workload.push) kernel.setArg(index++, word);
    const auto size = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device.device);
    local = {size[0], size[1]};
    global = {size[0] * workload.groups[0], size[1] * workload.groups[1]};
  };
  Measurement measured{time_kernel(runs, prepare, [&] { device.run(kernel, global, local); }),
                       Words(workload.buffers[0].size())};
  device.queue.enqueueReadBuffer(buffers[0], CL_TRUE, 0, std::span(measured.result).size_bytes(),
                                 measured.result.data());
  return measured;
}

Measurement time_launches(unsigned launches) {
  const Device device;
  const cl::Kernel kernel = device.build("kernel void empty() {}", "empty");
  std::vector<double> times(launches);
  for (double& time : times) time = best_milliseconds(1, [&] { device.run(kernel, 1, 1); });
  std::ranges::sort(times);
  return {{.milliseconds = times[times.size() / 2]}};
}

}  // namespace

Measurement measure_opencl(const Driver& driver, const Workload& workload, unsigned runs) {
  const std::string source = read_file(std::filesystem::path(LANEWISE_BENCH) / "opencl" / (workload.name + ".cl"));
  return in_child_process(driver, workload.buffers[0].size(), [&] { return time_workload(source, workload, runs); });
}

double launch_milliseconds(const Driver& driver, unsigned launches) {
  return in_child_process(driver, 0, [&] { return time_launches(launches); }).times.milliseconds;
}

}  // namespace lanewise::bench
