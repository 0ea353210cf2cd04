// Implements the platform, and the functions that list platforms and devices.

#include <fmt/ranges.h>

#include "driver/opencl/device/device.h"

namespace lanewise::opencl {
namespace {

template <class T>
T& make_permanent() {
  const Ref<T> object = T::make();
  object->publish();
  return *object;
}

void check_platform(cl_platform_id platform) {
  if (platform != nullptr) Platform::find(platform);
}

template <class Handle>
void list_one(Handle handle, cl_uint capacity, Handle* handles, cl_uint* count) {
  require(handles != nullptr ? capacity != 0 : count != nullptr, CL_INVALID_VALUE);
  give(handles, handle);
  give(count, 1);
}

void get_platform_ids(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  give(count, 0);
  // If a setting is bad, creating the device logs the cause, and the platform is hidden.
  require(attempt(the_device) == CL_SUCCESS, CL_PLATFORM_NOT_FOUND_KHR);
  list_one(the_platform().handle(), capacity, platforms, count);
}

Answer platform_info(cl_platform_id platform, cl_platform_info name) {
  check_platform(platform);
  switch (name) {
    case CL_PLATFORM_PROFILE: return "FULL_PROFILE";
    case CL_PLATFORM_VERSION: return "OpenCL 3.0 Lanewise " LANEWISE_VERSION;
    case CL_PLATFORM_NUMERIC_VERSION: return cl_version{CL_MAKE_VERSION(3, 0, 0)};
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return "Lanewise";
    case CL_PLATFORM_EXTENSIONS: return joined(kPlatformExtensions);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return with_versions(kPlatformExtensions, CL_MAKE_VERSION(1, 0, 0));
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return cl_ulong{0};
    case CL_PLATFORM_ICD_SUFFIX_KHR: return "LANEWISE";
    default: throw Failure{CL_INVALID_VALUE};
  }
}

void get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                    cl_uint* count) {
  check_platform(platform);
  give(count, 0);
  the_device().require_type(type);
  list_one(the_device().handle(), capacity, devices, count);
}

// Retaining or releasing a root device only checks its handle, since it has no reference count.
void check_device(cl_device_id device) { Device::find(device); }

}  // namespace

Platform& the_platform() {
  static auto& platform = make_permanent<Platform>();
  return platform;
}

Device& the_device() {
  static auto& device = make_permanent<Device>();
  return device;
}

void Device::require_type(cl_device_type wanted) const {
  constexpr cl_device_type kKnown = (CL_DEVICE_TYPE_CUSTOM << 1) - 1;
  require(wanted == CL_DEVICE_TYPE_ALL || (wanted != 0 && (wanted & ~kKnown) == 0), CL_INVALID_DEVICE_TYPE);
  require((wanted & (type() | CL_DEVICE_TYPE_DEFAULT)) != 0, CL_DEVICE_NOT_FOUND);
}

std::string joined(std::span<const std::string_view> names) { return fmt::format("{}", fmt::join(names, " ")); }

std::vector<cl_name_version> with_versions(std::span<const std::string_view> names, cl_version version) {
  std::vector<cl_name_version> list;
  for (const std::string_view name : names) std::ranges::copy(name, list.emplace_back(version).name);
  return list;
}

void add_platform_functions(Table& table) {
  table.clGetPlatformIDs = kGuarded<get_platform_ids>;
  table.clGetPlatformInfo = kGuarded<platform_info>;
  table.clGetDeviceIDs = kGuarded<get_device_ids>;
  table.clRetainDevice = table.clReleaseDevice = kGuarded<check_device>;
  table.clUnloadPlatformCompiler = kGuarded<check_platform>;
  table.clUnloadCompiler = [] { return CL_SUCCESS; };
}

}  // namespace lanewise::opencl
