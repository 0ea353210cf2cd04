// Defines the driver's only platform and its only device.
#pragma once

#include "driver/opencl/object.h"
#include "tools/load_settings.h"

namespace lanewise::hazards {
class OpenClChecker;
}

namespace lanewise::opencl {

inline constexpr size_t kMemoryAlignment = 128;  // This is the size of a long16, the largest type.
// Kernels use signed 32-bit offsets, and this leaves room for a pointer to go a little past the end of a buffer.
inline constexpr size_t kMaxAllocation = kMaxBufferBytes - (1U << 20);
inline constexpr size_t kMaxImageLayers = 2048;  // This is also the largest extent of a 3D image.
inline constexpr size_t kMaxImageBufferTexels = 1U << 26;
inline constexpr cl_command_queue_properties kQueueProperties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
inline constexpr auto kPlatformExtensions = std::to_array<std::string_view>({"cl_khr_icd", "cl_khr_il_program"});

// Returns null without the sanitizer.
std::shared_ptr<hazards::OpenClChecker> make_hazard_checker(const Settings& settings);

struct Platform : Object<Platform, cl_platform_id, CL_INVALID_PLATFORM> {};

struct Device : Object<Device, cl_device_id, CL_INVALID_DEVICE> {
  const Settings settings = load_settings();
  const std::shared_ptr<hazards::OpenClChecker> hazards = make_hazard_checker(settings);

  cl_device_type type() const { return settings.poses_as_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU; }
  // Fails if the bits are not a valid set of device types, or do not include this device's type.
  void require_type(cl_device_type wanted) const;
};

Platform& the_platform();
Device& the_device();

size_t largest_allocation();

// These give the two forms in which the API lists extensions and features.
std::string joined(std::span<const std::string_view> names);
std::vector<cl_name_version> with_versions(std::span<const std::string_view> names, cl_version version);

}  // namespace lanewise::opencl
