// Tests events, and the commands that move memory.

#include <atomic>
#include <thread>

#include "opencl/device.h"

namespace lanewise::test {
namespace {

using Queues = OpenCl;
using Events = std::vector<cl::Event>;

cl_int status_of(const cl::Event& event) { return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); }

TEST_F(Queues, OutOfOrderLetACommandPassOneThatWaits) {
  const cl::CommandQueue loose(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const cl::Buffer buffer = buffer_of({0, 0});
  cl::UserEvent gate(context);
  const Events after = {gate};
  Events done(3);
  loose.enqueueFillBuffer(buffer, 1, 0, 8, &after, done.data());
  loose.enqueueFillBuffer(buffer, 2, 0, 8, nullptr, &done[1]);
  loose.enqueueBarrierWithWaitList();
  loose.enqueueFillBuffer(buffer, 3, 4, 4, nullptr, &done[2]);
  done[1].wait();
  EXPECT_EQ(contents(buffer), (Words{2, 2}));
  EXPECT_GT(status_of(done[2]), CL_RUNNING);
  gate.setStatus(CL_COMPLETE);
  loose.finish();
  EXPECT_EQ(contents(buffer), (Words{1, 3}));
}

TEST_F(Queues, PassAFailureOnAndRecover) {
  const cl::Buffer buffer = buffer_of({0});
  cl::UserEvent gate(context);
  const Events after = {gate};
  cl::Event doomed;
  queue.enqueueFillBuffer(buffer, 1, 0, 4, &after, &doomed);
  gate.setStatus(-1);
  EXPECT_CODE(CL_INVALID_OPERATION, gate.setStatus(CL_COMPLETE));
  EXPECT_CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, doomed.wait());
  EXPECT_EQ(contents(buffer), Words{0});
}

TEST_F(Queues, CallBackAndProfileWithoutBeingWaitedFor) {
  const cl::CommandQueue timed(context, device, CL_QUEUE_PROFILING_ENABLE);
  cl::Event event;
  timed.enqueueFillBuffer(buffer_of(Words(1000)), 1, 0, 4000, nullptr, &event);
  static std::atomic<cl_int> seen;
  seen = CL_QUEUED;
  event.setCallback(CL_COMPLETE, [](cl_event, cl_int status, void*) { seen = status; });
  while (seen == CL_QUEUED) std::this_thread::yield();
  EXPECT_EQ(seen, CL_COMPLETE);
  EXPECT_LE(event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(),
            event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
  EXPECT_LT(event.getProfilingInfo<CL_PROFILING_COMMAND_START>(), event.getProfilingInfo<CL_PROFILING_COMMAND_END>());
  queue.enqueueMarkerWithWaitList(nullptr, &event);
  EXPECT_CODE(CL_PROFILING_INFO_NOT_AVAILABLE, event.getProfilingInfo<CL_PROFILING_COMMAND_END>());
}

TEST_F(Queues, KeepTheirOrderUnderManyThreads) {
  const cl::Program program = build("kernel void k(global uint* out) { out[get_global_id(0)] += 1; }");
  const cl::Buffer out = buffer_of(Words(256));
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const cl::Kernel kernel = kernel_with(program, out);
      for (int i = 0; i < 500; ++i) {
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, 256);
        if (i % 7 == 0) queue.finish();
      }
    });
  }
  threads.clear();
  EXPECT_EQ(contents(out), Words(256, 2000));
}

TEST_F(Queues, MapSubBuffersOfTheHostsMemory) {
  Words host = iota(64);
  cl::Buffer whole(context, cl_mem_flags{CL_MEM_USE_HOST_PTR}, size_t{256}, host.data());
  cl_buffer_region region = {128, 16};
  const cl::Buffer part = whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  EXPECT_EQ(contents(part), iota(4, 32));
  void* mapped = queue.enqueueMapBuffer(part, CL_TRUE, CL_MAP_READ, 4, 4);
  EXPECT_EQ(mapped, &host[33]);
  queue.enqueueUnmapMemObject(part, mapped);
  EXPECT_CODE(CL_INVALID_VALUE, queue.enqueueUnmapMemObject(part, mapped));
  EXPECT_CODE(CL_MEM_COPY_OVERLAP, queue.enqueueCopyBuffer(part, part, 0, 4, 8));
  region.origin = 4;
  EXPECT_CODE(CL_MISALIGNED_SUB_BUFFER_OFFSET, whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region));
  queue.finish();
}

TEST_F(Queues, CopyRectangles) {
  const cl::Buffer from = buffer_of(iota(16));
  const cl::Buffer to = buffer_of(Words(6));
  queue.enqueueCopyBufferRect(from, to, {4, 2, 0}, {4, 0, 0}, {8, 2, 1}, 16, 0, 12, 0);
  EXPECT_EQ(contents(to), (Words{0, 9, 10, 0, 13, 14}));
  EXPECT_CODE(CL_INVALID_VALUE, queue.enqueueCopyBufferRect(from, to, {4, 3, 0}, {0, 0, 0}, {8, 2, 1}, 16, 0, 12, 0));
  EXPECT_CODE(CL_INVALID_VALUE,
              queue.enqueueCopyBufferRect(from, to, {0, size_t{1} << 60, 0}, {0, 0, 0}, {4, 1, 1}, 16, 0, 0, 0));
}

}  // namespace
}  // namespace lanewise::test
