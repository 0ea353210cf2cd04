// Checks that a queue holds the commands that the program asked for. A handle points to the driver's own object, and a
// user event holds the commands back while the tests look at them.

#include "opencl/device.h"

// This comes after the bindings, which choose the version of OpenCL.
#include "driver/opencl/resources/memory.h"

namespace lanewise::test {
namespace {

using Recording = OpenCl;

template <class Kind>
const Kind& command_of(const cl::Event& event) {
  const auto& work = reinterpret_cast<const opencl::Event*>(event())->work;
  if (!work) throw std::logic_error("the event has no command");
  return std::get<Kind>(work->command);
}

const Allocation& allocation_of(const cl::Buffer& buffer) {
  return reinterpret_cast<const opencl::Memory*>(buffer())->allocation;
}

TEST_F(Recording, NamesTheMemoryOfEachCommand) {
  const cl::Buffer buffer = buffer_of(Words(64));
  const std::byte* start = allocation_of(buffer).bytes().data();
  EXPECT_EQ(allocation_of(buffer).bytes().size(), 256);
  EXPECT_EQ(allocation_of(buffer).owner(), buffer());
  const cl::Kernel kernel = kernel_with(build("kernel void k(global uint* r) { r[get_global_id(0)] = 1; }"), buffer);
  Words host(4);
  cl::UserEvent gate(context);
  const std::vector<cl::Event> after = {gate};
  std::array<cl::Event, 4> events;
  queue.enqueueFillBuffer(buffer, cl_ushort{0x0102}, 8, 16, &after, events.data());
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, 64, 16, nullptr, &events[1]);
  queue.enqueueReadBufferRect(buffer, CL_FALSE, {4, 1, 0}, {0, 0, 0}, {8, 2, 1}, 32, 0, 0, 0, host.data(), nullptr,
                              &events[2]);
  queue.enqueueBarrierWithWaitList(nullptr, &events[3]);

  const auto& fill = command_of<FillCommand>(events[0]);
  EXPECT_EQ(fill.to.start, start + 8);
  EXPECT_EQ(fill.to.extent, (std::array<size_t, 3>{16, 1, 1}));
  EXPECT_EQ(fill.pattern, (std::vector{std::byte{2}, std::byte{1}}));
  const auto& dispatch = command_of<DispatchCommand>(events[1]);
  EXPECT_EQ(dispatch.workgroup_count, (std::array<uint32_t, 3>{4, 1, 1}));
  EXPECT_EQ(dispatch.resources.arrays.at(0)->address, start);
  const auto& [from, to] = command_of<CopyCommand>(events[2]);
  EXPECT_EQ(from.extent, (std::array<size_t, 3>{8, 2, 1}));
  EXPECT_EQ(from.row(1).data(), start + 64 + 4);
  EXPECT_EQ(static_cast<void*>(to.row(1).data()), &host[2]);
  EXPECT_EQ(command_of<BarrierCommand>(events[3]).barriers.at(0).after, Barrier::full().after);

  gate.setStatus(CL_COMPLETE);
  queue.finish();
  EXPECT_EQ(host, Words(4, 1));
}

}  // namespace
}  // namespace lanewise::test
