// Tests OpenCL's callbacks. In most of these tests, a bug in the driver shows as a deadlock.

#include <future>
#include <mutex>

#include "opencl/device.h"

namespace lanewise::test {
namespace {

using Events = std::vector<cl::Event>;

class Callbacks : public OpenCl {
 protected:
  // The test does not end before every action has run.
  void TearDown() override {
    for (const std::future<void>& end : ends_) end.wait();
  }

  void on_status(cl::Event& event, cl_int status, std::function<void()> action) {
    event.setCallback(status, [](cl_event, cl_int, void* task) { run(task); }, task_of(std::move(action)));
  }

  void on_destruction(cl::Buffer& buffer, std::function<void()> action) {
    buffer.setDestructorCallback([](cl_mem, void* task) { run(task); }, task_of(std::move(action)));
  }

  // Enqueues a fill that does not start before `after` has ended.
  cl::Event fill(const cl::Buffer& buffer, cl_uint value, const cl::Event& after) const {
    const Events wait_list = {after};
    cl::Event event;
    queue.enqueueFillBuffer(buffer, value, 0, sizeof(value), &wait_list, &event);
    return event;
  }

  std::mutex state;
  std::function<void()> take_lock = [this] { const std::scoped_lock lock(state); };
  cl::UserEvent gate{context};
  cl::Buffer out = buffer_of({0});

 private:
  using Task = std::packaged_task<void()>;

  static void run(void* task) { (*std::unique_ptr<Task>(static_cast<Task*>(task)))(); }

  Task* task_of(std::function<void()> action) {
    auto task = std::make_unique<Task>(std::move(action));
    ends_.push_back(task->get_future());
    return task.release();
  }

  std::vector<std::future<void>> ends_;
};

TEST_F(Callbacks, MayWaitForALockThatIsHeldOverAnyWait) {
  const std::scoped_lock lock(state);
  cl::Event filled = fill(out, 7, gate);
  for (const cl_int status : {CL_SUBMITTED, CL_RUNNING, CL_COMPLETE}) on_status(filled, status, take_lock);
  on_status(gate, CL_COMPLETE, take_lock);
  gate.setStatus(CL_COMPLETE);
  filled.wait();
  on_status(filled, CL_COMPLETE, take_lock);
  queue.finish();
  EXPECT_EQ(contents(out), Words{7});
}

TEST_F(Callbacks, ThatAreStuckDoNotHoldUpOthers) {
  const std::scoped_lock lock(state);
  cl::UserEvent second_gate(context);
  on_status(gate, CL_COMPLETE, take_lock);
  on_status(gate, CL_COMPLETE, take_lock);
  on_status(gate, CL_COMPLETE, [second_gate]() mutable { second_gate.setStatus(CL_COMPLETE); });
  fill(out, 7, second_gate);
  gate.setStatus(CL_COMPLETE);
  EXPECT_EQ(contents(out), Words{7});
}

TEST_F(Callbacks, MayEnqueueAndWait) {
  const auto seen = std::make_shared<std::promise<Words>>();
  std::future<Words> result = seen->get_future();
  cl::Event filled = fill(out, 7, gate);
  on_status(filled, CL_COMPLETE, [this, seen] {
    fill(out, contents(out)[0] + 1, gate);
    queue.finish();
    seen->set_value(contents(out));
  });
  gate.setStatus(CL_COMPLETE);
  EXPECT_EQ(result.get(), Words{8});
}

TEST_F(Callbacks, OfABufferComeAfterItsCommandsAndDoNotHoldThemUp) {
  const std::scoped_lock lock(state);
  cl::Buffer buffer = buffer_of({0});
  on_destruction(buffer, [this, filled = fill(buffer, 1, gate)] {
    take_lock();
    EXPECT_EQ(gate.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
    EXPECT_EQ(filled.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
  });
  buffer = cl::Buffer();
  gate.setStatus(CL_COMPLETE);
  queue.finish();
}

}  // namespace
}  // namespace lanewise::test
