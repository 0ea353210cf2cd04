// This fixture reaches the OpenCL driver as a program does: through the system's loader and Khronos's C++ bindings.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <gtest/gtest.h>

#include <CL/opencl.hpp>
#include <numeric>

namespace lanewise::test {

using Words = std::vector<cl_uint>;

class OpenCl : public testing::Test {
 protected:
  static cl::Device find_device() {
    setenv("OCL_ICD_VENDORS", LANEWISE_ICD, 1);  // NOLINT(concurrency-mt-unsafe): there is one thread
    return cl::Device::getDefault();
  }

  cl::Program build(const std::string& source, const char* options = "-cl-std=CL3.0") const {
    const cl::Program program(context, source);
    program.build(options);
    return program;
  }

  cl::Buffer buffer_of(Words words) const {
    return {context, CL_MEM_COPY_HOST_PTR, words.size() * sizeof(cl_uint), words.data()};
  }

  Words contents(const cl::Buffer& buffer) const {
    Words words(buffer.getInfo<CL_MEM_SIZE>() / sizeof(cl_uint));
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, words.size() * sizeof(cl_uint), words.data());
    return words;
  }

  template <class... Arguments>
  static cl::Kernel kernel_with(const cl::Program& program, const Arguments&... arguments) {
    cl::Kernel kernel(program, "k");
    [[maybe_unused]] cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
    return kernel;
  }

  // Runs kernel `k` over as many work-items as the result, its first argument, has words.
  Words result_of(const cl::Program& program, size_t count, const auto&... arguments) const {
    const cl::Buffer out = buffer_of(Words(count));
    queue.enqueueNDRangeKernel(kernel_with(program, out, arguments...), cl::NullRange, count);
    return contents(out);
  }

  static Words iota(size_t count, cl_uint first = 0) {
    Words words(count);
    std::iota(words.begin(), words.end(), first);
    return words;
  }

  static cl_int code_of(const std::invocable auto& action) {
    try {
      action();
      return CL_SUCCESS;
    } catch (const cl::Error& error) {
      return error.err();
    }
  }

  cl::Device device = find_device();
  cl::Context context{device};
  cl::CommandQueue queue{context, device};
};

#define EXPECT_CODE(code, ...) EXPECT_EQ(code_of([&] { __VA_ARGS__; }), code)

}  // namespace lanewise::test
