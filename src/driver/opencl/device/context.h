#pragma once

#include "driver/opencl/device/device.h"

namespace lanewise::opencl {

struct Context : Object<Context, cl_context, CL_INVALID_CONTEXT> {
  std::vector<cl_context_properties> properties;
  DestructorCallbacks at_destruction;
};

// Fails unless each is the device. The list may be absent.
void check_devices(cl_uint count, const cl_device_id* devices);

}  // namespace lanewise::opencl
