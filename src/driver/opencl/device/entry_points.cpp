// Builds the dispatch table, and exports the few functions through which the loader finds the driver.

#include <map>

#include "driver/opencl/program/kernel.h"
#include "runtime/host.h"
#include "support/error.h"

namespace lanewise::opencl {
namespace {

void* extension_function(const char* name) {
  const Table& table = dispatch_table();
  const std::map<std::string_view, void*> functions = {
      {"clIcdGetPlatformIDsKHR", reinterpret_cast<void*>(table.clGetPlatformIDs)},
      {"clCreateProgramWithILKHR", reinterpret_cast<void*>(table.clCreateProgramWithIL)},
      {"clGetKernelSubGroupInfoKHR", reinterpret_cast<void*>(table.clGetKernelSubGroupInfo)},
  };
  const auto found = functions.find(name != nullptr ? name : "");
  return found != functions.end() ? found->second : nullptr;
}

void* extension_function_of(cl_platform_id platform, const char* name) {
  return attempt([&] { Platform::find(platform); }) == CL_SUCCESS ? extension_function(name) : nullptr;
}

template <class Counted>
void add_counting(auto& retain, auto& release) {
  retain = kGuarded<Counted::retain>;
  release = kGuarded<Counted::release>;
}

Table make_table() {
  Table table{};
  for (const auto add : {add_platform_functions, add_device_functions, add_context_functions, add_queue_functions,
                         add_event_functions, add_memory_functions, add_image_functions, add_sampler_functions,
                         add_buffer_transfers, add_image_transfers, add_program_functions, add_build_functions,
                         add_kernel_functions, add_kernel_queries, add_launch_functions, add_absent_functions}) {
    add(table);
  }
  add_counting<Context>(table.clRetainContext, table.clReleaseContext);
  add_counting<Queue>(table.clRetainCommandQueue, table.clReleaseCommandQueue);
  add_counting<Event>(table.clRetainEvent, table.clReleaseEvent);
  add_counting<Memory>(table.clRetainMemObject, table.clReleaseMemObject);
  add_counting<Sampler>(table.clRetainSampler, table.clReleaseSampler);
  add_counting<Program>(table.clRetainProgram, table.clReleaseProgram);
  add_counting<Kernel>(table.clRetainKernel, table.clReleaseKernel);
  table.clGetExtensionFunctionAddress = extension_function;
  table.clGetExtensionFunctionAddressForPlatform = extension_function_of;
  return table;
}

}  // namespace

const Table& dispatch_table() {
  static const Table kTable = make_table();
  return kTable;
}

cl_int code_of_exception() noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure.code;
  } catch (const std::bad_alloc&) {
    return CL_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    log(error.what());
    return CL_OUT_OF_RESOURCES;
  }
}

}  // namespace lanewise::opencl

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
using lanewise::opencl::dispatch_table;

cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  return dispatch_table().clGetPlatformIDs(capacity, platforms, count);
}

void* clGetExtensionFunctionAddress(const char* name) { return dispatch_table().clGetExtensionFunctionAddress(name); }

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void* out, size_t* size_out) {
  return dispatch_table().clGetPlatformInfo(platform, name, capacity, out, size_out);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
