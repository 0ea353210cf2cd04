// Defines a context. There is only one device, so a context does little more than group objects.
#pragma once

#include "driver/opencl/device/device.h"

namespace lanewise::opencl {

struct Context : Object<Context, cl_context, CL_INVALID_CONTEXT> {
  std::vector<cl_context_properties> properties;
  DestructorCallbacks at_destruction;
};

// Fails unless each handle in the list is that of the device. The list may be null.
void check_devices(cl_uint count, const cl_device_id* devices);

}  // namespace lanewise::opencl
