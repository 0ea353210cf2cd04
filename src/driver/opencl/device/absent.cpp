// Implements the functions of the optional features that the device lacks. Each returns the error that the
// specification sets for that case.

#include "driver/opencl/program/kernel.h"

namespace lanewise::opencl {
namespace {

void check(cl_context handle) { Context::find(handle); }
void check(cl_device_id handle) { Device::find(handle); }
void check(cl_command_queue handle) { Queue::find(handle); }
void check(cl_mem handle) { Memory::find(handle); }
void check(cl_program handle) { Program::find(handle); }
void check(cl_kernel handle) { Kernel::find(handle); }
void check(const cl_context_properties*) {}

template <cl_int kCode, class Result, class Handle, class... Rest>
Result refusal(Handle handle, Rest... rest) {
  [[maybe_unused]] const cl_int code = attempt([&] {
    check(handle);
    throw Failure{kCode};
  });
  if constexpr (std::is_same_v<Result, cl_int>) {
    return code;
  } else {
    if constexpr ((std::is_same_v<Rest, cl_int*> || ...)) give(std::get<cl_int*>(std::tuple(rest...)), code);
    return Result();
  }
}

template <cl_int kCode, class... Functions>
void refuse(Functions&... functions) {
  ((functions = refusal<kCode>), ...);
}

}  // namespace

void add_absent_functions(Table& table) {
  refuse<CL_INVALID_OPERATION>(table.clSVMAlloc, table.clSVMFree, table.clEnqueueSVMFree, table.clEnqueueSVMMemcpy,
                               table.clEnqueueSVMMemFill, table.clEnqueueSVMMap, table.clEnqueueSVMUnmap,
                               table.clEnqueueSVMMigrateMem, table.clSetKernelArgSVMPointer, table.clSetKernelExecInfo);
  refuse<CL_INVALID_OPERATION>(table.clSetCommandQueueProperty, table.clSetDefaultDeviceCommandQueue,
                               table.clEnqueueNativeKernel, table.clCreatePipe, table.clGetDeviceAndHostTimer,
                               table.clGetHostTimer, table.clSetProgramReleaseCallback);
  refuse<CL_INVALID_MEM_OBJECT>(table.clGetPipeInfo);
  refuse<CL_INVALID_VALUE>(table.clCreateSubDevices, table.clCreateSubDevicesEXT,
                           table.clCreateProgramWithBuiltInKernels);
  refuse<CL_INVALID_DEVICE>(table.clRetainDeviceEXT, table.clReleaseDeviceEXT);

  refuse<CL_INVALID_CONTEXT>(table.clCreateFromGLBuffer, table.clCreateFromGLTexture, table.clCreateFromGLTexture2D,
                             table.clCreateFromGLTexture3D, table.clCreateFromGLRenderbuffer,
                             table.clCreateEventFromGLsyncKHR, table.clEnqueueAcquireGLObjects,
                             table.clEnqueueReleaseGLObjects);
  refuse<CL_INVALID_GL_OBJECT>(table.clGetGLObjectInfo, table.clGetGLTextureInfo);
  refuse<CL_INVALID_OPERATION>(table.clGetGLContextInfoKHR, table.clCreateFromEGLImageKHR,
                               table.clCreateEventFromEGLSyncKHR, table.clEnqueueAcquireEGLObjectsKHR,
                               table.clEnqueueReleaseEGLObjectsKHR);
}

}  // namespace lanewise::opencl
