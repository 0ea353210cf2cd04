// There is one platform, with one device.
#pragma once

#include "driver/opencl/object.h"
#include "tools/load_settings.h"

namespace lanewise::opencl {

inline constexpr size_t kMemoryAlignment = 128;  // of a long16
// Offsets are 32 bits with a sign, and a pointer may go a little past the end.
inline constexpr size_t kMaxAllocation = kMaxBufferBytes - (1U << 20);
inline constexpr size_t kMaxImageLayers = 2048;  // and the extent of a 3D image
inline constexpr size_t kMaxImageBufferTexels = 1U << 26;
inline constexpr cl_command_queue_properties kQueueProperties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
inline constexpr auto kPlatformExtensions = std::to_array<std::string_view>({"cl_khr_icd", "cl_khr_il_program"});

struct Platform : Object<Platform, cl_platform_id, CL_INVALID_PLATFORM> {};

struct Device : Object<Device, cl_device_id, CL_INVALID_DEVICE> {
  const Settings settings = load_settings();

  cl_device_type type() const { return settings.poses_as_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU; }
  // Fails if the bits are not a type, or not this device's.
  void require_type(cl_device_type wanted) const;
};

Platform& the_platform();
Device& the_device();

size_t largest_allocation();

// The two forms in which the API lists extensions and features.
std::string joined(std::span<const std::string_view> names);
std::vector<cl_name_version> with_versions(std::span<const std::string_view> names, cl_version version);

}  // namespace lanewise::opencl
