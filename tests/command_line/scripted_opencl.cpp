// Runs a script of OpenCL calls for test_opencl_hazards.py. Its arguments are the script and a file of kernels.
//
// Queues, buffers and events are made when they are first named. A queue whose name starts with `loose` is out of
// order, and a buffer whose name starts with `new` is left unwritten. The buffers `read_only` and `write_only` have
// those flags. A command takes the options queue=, after= and event=.

#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <algorithm>
#include <deque>
#include <future>
#include <iostream>
#include <map>

#include "script.h"

namespace lanewise::test {
namespace {

class Client {
 public:
  explicit Client(const std::string& kernels) : program_(context_, kernels) { program_.build(); }

  void run(const Step& step) {
    after_.clear();
    for (const std::string& name : split(step.option("after").value_or(""), ',')) after_.push_back(events_.at(name));
    queue_ = &queue(step.option("queue").value_or("main"));
    event_ = &events_[step.option("event").value_or("")];
    const std::map<std::string, std::function<void()>> verbs = {
        {"kernel", [&] { launch(step); }},
        {"fill", [&] { fill(Slice(step[1])); }},
        {"copy", [&] { copy(Slice(step[1]), Slice(step[2])); }},
        {"read", [&] { transfer(step, false); }},
        {"write", [&] { transfer(step, true); }},
        {"map", [&] { map(Slice(step[1]), step.number(2)); }},
        {"store",
         [&] { std::fill_n(mapped_.at(Slice(step[1]).name) + Slice(step[1]).offset, Slice(step[1]).size, 1); }},
        {"unmap", [&] { queue_->enqueueUnmapMemObject(buffer(step[1]), mapped_.at(step[1]), &after_, event_); }},
        {"marker", [&] { queue_->enqueueMarkerWithWaitList(&after_, event_); }},
        {"barrier", [&] { queue_->enqueueBarrierWithWaitList(&after_, event_); }},
        {"user_event", [&] { events_[step[1]] = cl::UserEvent(context_); }},
        {"complete", [&] { clSetUserEventStatus(events_.at(step[1])(), CL_COMPLETE); }},
        {"wait", [&] { events_.at(step[1]).wait(); }},
        {"poll", [&] { poll(events_.at(step[1])); }},
        {"callback", [&] { await_callback(events_.at(step[1])); }},
        {"finish", [&] { queue_->finish(); }},
    };
    verbs.at(step[0])();
  }

  void finish() const {
    for (const auto& [name, each] : queues_) each.finish();
  }

 private:
  using Bytes = std::array<unsigned char, Slice::kBufferBytes>;

  cl::CommandQueue& queue(const std::string& name) {
    const cl_command_queue_properties flags = name.starts_with("loose") ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
    return queues_.try_emplace(name, context_, flags).first->second;
  }

  cl::Buffer& buffer(const std::string& name) {
    Bytes zeros{};
    const bool is_new = name.starts_with("new");
    cl_mem_flags flags = is_new ? CL_MEM_READ_WRITE : CL_MEM_COPY_HOST_PTR;
    if (name == "read_only" || name == "write_only")
      flags |= name == "read_only" ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
    return buffers_.try_emplace(name, context_, flags, zeros.size(), is_new ? nullptr : zeros.data()).first->second;
  }

  void launch(const Step& step) {
    cl::Kernel kernel(program_, step[1].c_str());
    for (cl_uint i = 2; i < step.words.size(); ++i) kernel.setArg(i - 2, buffer(step[i]));
    queue_->enqueueNDRangeKernel(kernel, step.number("first", 0), step.number("count", 64), cl::NullRange, &after_,
                                 event_);
  }

  void fill(const Slice& to) { queue_->enqueueFillBuffer(buffer(to.name), 0, to.offset, to.size, &after_, event_); }

  void copy(const Slice& from, const Slice& to) {
    queue_->enqueueCopyBuffer(buffer(from.name), buffer(to.name), from.offset, to.offset, from.size, &after_, event_);
  }

  // The option host= names the host's memory, which is a mapped buffer if there is one of that name.
  void transfer(const Step& step, bool writes) {
    const Slice slice(step[1]);
    const std::string name = step.option("host").value_or(step.line);
    unsigned char* host = mapped_.contains(name) ? mapped_.at(name) : host_memory_[name].data();
    const auto blocks = static_cast<cl_bool>(step.number("blocking", 0));
    if (writes) {
      queue_->enqueueWriteBuffer(buffer(slice.name), blocks, slice.offset, slice.size, host, &after_, event_);
    } else {
      queue_->enqueueReadBuffer(buffer(slice.name), blocks, slice.offset, slice.size, host, &after_, event_);
    }
  }

  void map(const Slice& slice, cl_map_flags flags) {
    mapped_[slice.name] = static_cast<unsigned char*>(
        queue_->enqueueMapBuffer(buffer(slice.name), CL_TRUE, flags, slice.offset, slice.size, &after_, event_));
  }

  static void poll(const cl::Event& event) {
    while (event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE) std::this_thread::yield();
  }

  void await_callback(cl::Event& event) {
    std::promise<void>& called = callbacks_.emplace_back();
    const auto callback = [](cl_event, cl_int, void* data) { static_cast<std::promise<void>*>(data)->set_value(); };
    const std::future<void> future = called.get_future();
    event.setCallback(CL_COMPLETE, callback, &called);
    future.wait();
  }

  cl::Context context_{cl::Device::getDefault()};
  cl::Program program_;
  std::map<std::string, cl::CommandQueue> queues_;
  std::map<std::string, cl::Buffer> buffers_;
  std::map<std::string, cl::Event> events_;
  std::map<std::string, unsigned char*> mapped_;
  std::map<std::string, Bytes> host_memory_;
  std::deque<std::promise<void>> callbacks_;

  // These hold the options of the present step.
  cl::CommandQueue* queue_ = nullptr;
  std::vector<cl::Event> after_;
  cl::Event* event_ = nullptr;
};

}  // namespace
}  // namespace lanewise::test

int main(int, char** arguments) try {
  using namespace lanewise::test;
  Client client(read_source(arguments[2]));
  for (const Step& step : read_script(arguments[1])) client.run(step);
  client.finish();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 3;
}
