#include "opencl/device.h"

namespace lanewise::test {
namespace {

using Launches = OpenCl;

TEST_F(Launches, RunEachWorkItemOnceWhateverTheRange) {
  for (const char* also : {"0", "get_group_id(0) >= get_num_groups(0) || get_global_size(1) % get_local_size(1)"}) {
    const cl::Program program =
        build(std::string("kernel void k(global uint* out) { out[get_global_linear_id()] += 1 + (") + also + "); }");
    for (const cl::NDRange& range : {cl::NDRange(1), {1009}, {4096}, {7, 13}, {1, 100}, {65, 3, 5}, {0}}) {
      const size_t count = std::accumulate(range.get(), range.get() + range.dimensions(), size_t{1}, std::multiplies());
      Words expected(count, 1);
      expected.resize(count + 200);
      const cl::Buffer out = buffer_of(Words(expected.size()));
      queue.enqueueNDRangeKernel(kernel_with(program, out), cl::NullRange, range);
      EXPECT_EQ(contents(out), expected);
    }
  }
}

TEST_F(Launches, ShowTinyWorkGroupsAsTheyWereAskedFor) {
  const cl::Program program = build(R"(
    kernel void k(global uint* out) {
      out[get_global_linear_id()] = get_local_linear_id() + 10 * get_local_size(0) + 100 * get_num_groups(1) +
                                    1000 * get_group_id(1) + 10000 * get_group_id(0);
    })");
  constexpr cl_uint kWidth = 9003;
  const cl::Buffer out = buffer_of(Words(size_t{kWidth} * 10));
  queue.enqueueNDRangeKernel(kernel_with(program, out), {7, 1}, {kWidth, 10}, {3, 2});
  Words expected;
  for (cl_uint y = 0; y < 10; ++y) {
    for (cl_uint x = 0; x < kWidth; ++x)
      expected.push_back((y % 2 * 3) + (x % 3) + 530 + (y / 2 * 1000) + (x / 3 * 10000));
  }
  EXPECT_EQ(contents(out), expected);
}

TEST_F(Launches, RunEachWorkItemOnceWhenTinyWorkGroupsCannotBeObserved) {
  const cl::Program program =
      build("kernel void k(global uint* out) { out[get_global_linear_id()] += get_global_id(0) + get_global_id(1); }");
  constexpr cl_uint kWidth = 9003;
  const cl::Buffer out = buffer_of(Words(size_t{kWidth} * 11));
  queue.enqueueNDRangeKernel(kernel_with(program, out), {7, 1}, {kWidth, 10}, {3, 2});
  Words expected(size_t{kWidth} * 11);
  for (cl_uint i = 0; i < kWidth * 10; ++i) expected[i] = (7 + (i % kWidth)) + (1 + (i / kWidth));
  EXPECT_EQ(contents(out), expected);
}

TEST_F(Launches, LetWorkGroupsOfOneTakeALock) {
  const cl::Program program = build(R"(
    kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(volatile global uint* out) {
      while (atomic_xchg(out, 1) != 0) {}
      out[1] += 1;
      atomic_xchg(out, 0);
    })");
  EXPECT_EQ(result_of(program, 70000)[1], 70000);
}

TEST_F(Launches, TakeOffsetsOf64Bits) {
  const cl::Buffer out = buffer_of(Words(4));
  const cl::Program program = build(
      "kernel void k(global uint* out) { out[get_global_id(0) - get_global_offset(0)] = get_global_id(0) >> 32; }");
  queue.enqueueNDRangeKernel(kernel_with(program, out), (size_t{5} << 32) - 2, 4);
  EXPECT_EQ(contents(out), (Words{4, 4, 5, 5}));
}

TEST_F(Launches, PassEveryKindOfArgument) {
  struct Mixed {
    cl_char small;
    cl_long3 wide;
  };
  const cl::Program program = build(R"(
    typedef struct { char small; long3 wide; } Mixed;
    kernel void k(global uint* out, char c, Mixed m, local uint* a, constant uint* table, global int* none, local uint* b, double d) {
      uint i = get_local_id(0), n = get_local_size(0);
      a[i] = table[i];
      b[i] = 100;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = a[n - 1 - i] + b[i] + c + m.small + m.wide.z + (none == 0) + d;
    })");
  EXPECT_EQ(result_of(program, 3, cl_char{-1}, Mixed{2, {{0, 0, 1000}}}, cl::Local(12), buffer_of({30, 20, 10}),
                      cl::Buffer(), cl::Local(12), 5.0),
            (Words{1117, 1127, 1137}));
}

TEST_F(Launches, KeepTheArgumentsThatTheyWereGiven) {
  const cl::Buffer out = buffer_of({0});
  cl::Kernel kernel = kernel_with(
      build("kernel void k(global uint* out, global uint* in, uint n) { *out = *out * 10 + n + *in; }"), out);
  cl::UserEvent gate(context);
  const std::vector<cl::Event> after = {gate};
  for (const cl_uint n : {1, 2}) {
    const cl::Buffer in = buffer_of({3});
    kernel.setArg(1, in);
    kernel.setArg(2, n);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1, &after);
  }
  gate.setStatus(CL_COMPLETE);
  EXPECT_EQ(contents(out), Words{45});
}

TEST_F(Launches, HonourARequiredSubgroupSize) {
  const std::string source =
      "kernel __attribute__((intel_reqd_sub_group_size(SIZE))) void k(global uint* out) { out[get_global_id(0)] = "
      "sub_group_reduce_add(1); }";
  for (const cl_uint size : {4, 64, 128}) {
    const cl::Program program = build(source, ("-cl-std=CL3.0 -DSIZE=" + std::to_string(size)).c_str());
    EXPECT_EQ(result_of(program, 256), Words(256, size));
    EXPECT_EQ(kernel_with(program).getSubGroupInfo<CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE>(device, {64, 4}), 256 / size);
  }
  EXPECT_CODE(CL_BUILD_PROGRAM_FAILURE, build(source, "-cl-std=CL3.0 -DSIZE=24"));
}

// On a GPU, small subgroups may lower the limit.
TEST_F(Launches, RunTheLargestWorkGroupThatTheKernelOffers) {
  std::array<size_t, 8> sizes{};
  ASSERT_EQ(clGetDeviceInfo(device(), CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof(sizes), sizes.data(), nullptr), 0);
  const cl::Program program = build(
      "kernel __attribute__((intel_reqd_sub_group_size(SIZE))) void k(global uint* out) {"
      "  barrier(CLK_GLOBAL_MEM_FENCE); *out = get_num_sub_groups(); }",
      ("-DSIZE=" + std::to_string(sizes[0])).c_str());
  const cl::Buffer out = buffer_of({0});
  const cl::Kernel kernel = kernel_with(program, out);
  const size_t most = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, most, most);
  EXPECT_EQ(contents(out), Words{device.getInfo<CL_DEVICE_MAX_NUM_SUB_GROUPS>()});
  EXPECT_CODE(CL_INVALID_WORK_GROUP_SIZE, queue.enqueueNDRangeKernel(kernel, cl::NullRange, {most, 2}, {most, 2}));
}

TEST_F(Launches, SampleAndWriteImages) {
  std::array<cl_uchar, 4> texels = {0, 100, 200, 40};
  const cl::Image2D from(context, CL_MEM_COPY_HOST_PTR, {CL_R, CL_UNORM_INT8}, 2, 2, 0, texels.data());
  const cl::Image1D to(context, CL_MEM_WRITE_ONLY, {CL_R, CL_UNSIGNED_INT32}, 3);
  const cl::Program program = build(R"(
    constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    kernel void k(read_only image2d_t from, sampler_t linear, write_only image1d_t to) {
      write_imageui(to, 0, round(255 * read_imagef(from, linear, (float2)0.5f).x));
      write_imageui(to, 1, round(255 * (read_imagef(from, border, (int2)(2, 0)).x + read_imagef(from, (int2)(0, 1)).x)));
      write_imageui(to, 2, get_image_width(to) + 10 * (get_image_channel_data_type(from) == CLK_UNORM_INT8));
    })");
  const cl::Sampler linear(context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR);
  queue.enqueueNDRangeKernel(kernel_with(program, from, linear, to), cl::NullRange, 1);
  Words words(3);
  queue.enqueueReadImage(to, CL_TRUE, {0, 0, 0}, {3, 1, 1}, 0, 0, words.data());
  EXPECT_EQ(words, (Words{85, 200, 13}));
  EXPECT_CODE(CL_INVALID_ARG_VALUE, kernel_with(program, to));
}

TEST_F(Launches, ReadABufferAsAnImageThatStatesAPitch) {
  const cl::Buffer texels = buffer_of(iota(4, 7));
  const cl::ImageFormat format(CL_R, CL_UNSIGNED_INT32);
  const cl_image_desc description = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 3, 1, 1, 0, 16, 0, 0, 0, {texels()}};
  const cl::Image1DBuffer image(clCreateImage(context(), 0, &format, &description, nullptr, nullptr));
  const cl::Program program = build(R"(kernel void k(global uint* out, read_only image1d_buffer_t from) {
    out[get_global_id(0)] = read_imageui(from, (int)get_global_id(0)).x;
  })");
  EXPECT_EQ(result_of(program, 3, image), iota(3, 7));
}

// OpenCL wraps a coordinate, then scales it, and rounds each step.
TEST_F(Launches, SampleTheTexelsThatTheSpecificationNames) {
  std::array<float, 329> texels{};
  std::iota(texels.begin(), texels.end(), 0.0F);
  texels[15] = texels[17] = 1e30F;
  const cl::Image1D image(context, CL_MEM_COPY_HOST_PTR, {CL_R, CL_FLOAT}, texels.size(), texels.data());
  const cl::Program program =
      build(R"(kernel void k(global uint* out, read_only image1d_t from, sampler_t how, float s) {
    *out = read_imagef(from, how, s).x;
  })");
  const auto sample = [&](cl_addressing_mode addressing, cl_filter_mode filter, float s) {
    return result_of(program, 1, image, cl::Sampler(context, CL_TRUE, addressing, filter), s)[0];
  };
  EXPECT_EQ(sample(CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, 0x1.00c732p+0F), 0);
  EXPECT_EQ(sample(CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST, -4.0F / 329), 4);
  EXPECT_EQ(sample(CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR, 0x1.9ad85p-5F), 16);
}

TEST_F(Launches, NameWhatIsWrong) {
  const cl::Buffer out = buffer_of({0});
  cl::Kernel kernel = kernel_with(build("kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(global uint* "
                                        "out, local uint* scratch, int n) {}"),
                                  out);
  const auto launch = [&](const cl::NDRange& size, const cl::NDRange& local) {
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, size, local);
  };
  EXPECT_CODE(CL_INVALID_KERNEL_ARGS, launch(4, 4));
  EXPECT_CODE(CL_INVALID_ARG_INDEX, kernel.setArg(3, 1));
  EXPECT_CODE(CL_INVALID_ARG_SIZE, kernel.setArg(2, 1L));
  EXPECT_CODE(CL_INVALID_ARG_VALUE, kernel.setArg(1, out));
  EXPECT_CODE(CL_INVALID_MEM_OBJECT, kernel.setArg(0, queue));
  kernel.setArg(2, 1);
  kernel.setArg(1, cl::Local(1 << 20));
  EXPECT_CODE(CL_OUT_OF_RESOURCES, launch(4, 4));
  kernel.setArg(1, cl::Local(4));
  EXPECT_CODE(CL_INVALID_WORK_GROUP_SIZE, launch(8, 8));
  EXPECT_CODE(CL_INVALID_WORK_GROUP_SIZE, launch(6, 4));
  EXPECT_CODE(CL_INVALID_WORK_ITEM_SIZE, launch(4096, 4096));
  EXPECT_CODE(CL_INVALID_GLOBAL_WORK_SIZE, launch(size_t{1} << 40, 4));
  EXPECT_CODE(CL_INVALID_CONTEXT, cl::CommandQueue(cl::Context(device)).enqueueNDRangeKernel(kernel, cl::NullRange, 4));
  EXPECT_CODE(CL_SUCCESS, launch(8, cl::NullRange));
}

}  // namespace
}  // namespace lanewise::test
