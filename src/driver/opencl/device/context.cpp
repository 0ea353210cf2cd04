#include "driver/opencl/device/context.h"

namespace lanewise::opencl {
namespace {

using Notify = void (*)(const char*, const void*, size_t, void*);

Ref<Context> make_context(const cl_context_properties* properties, Notify notify, void* data) {
  Ref<Context> context = Context::make();
  context->properties = read_properties(properties, CL_INVALID_PROPERTY, [](auto name, auto value) {
    if (name == CL_CONTEXT_PLATFORM) {
      Platform::find(reinterpret_cast<cl_platform_id>(value));
    } else {
      require(name == CL_CONTEXT_INTEROP_USER_SYNC && (value == CL_TRUE || value == CL_FALSE), CL_INVALID_PROPERTY);
    }
  });
  require(notify != nullptr || data == nullptr, CL_INVALID_VALUE);
  note_use(the_device().settings);
  return context;
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          Notify notify, void* data) {
  const Ref<Context> context = make_context(properties, notify, data);
  require(count != 0, CL_INVALID_VALUE);
  check_devices(count, devices);
  return context->publish();
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type, Notify notify,
                                    void* data) {
  const Ref<Context> context = make_context(properties, notify, data);
  the_device().require_type(type);
  return context->publish();
}

Answer context_info(cl_context handle, cl_context_info name) {
  const Ref<Context> context = Context::find(handle);
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return context->references();
    case CL_CONTEXT_NUM_DEVICES: return cl_uint{1};
    case CL_CONTEXT_DEVICES: return the_device().handle();
    case CL_CONTEXT_PROPERTIES: return context->properties;
    default: throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

void check_devices(cl_uint count, const cl_device_id* devices) {
  for (cl_device_id device : list_of(devices, count)) Device::find(device);
}

void add_context_functions(Table& table) {
  table.clCreateContext = kGuarded<create_context>;
  table.clCreateContextFromType = kGuarded<create_context_from_type>;
  table.clGetContextInfo = kGuarded<context_info>;
  table.clSetContextDestructorCallback = kGuarded<DestructorCallbacks::add<Context, cl_context>>;
}

}  // namespace lanewise::opencl
