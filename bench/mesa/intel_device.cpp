// The program exports the C functions at the end of this file, so Mesa calls them in place of those in libdrm and the C
// library. The requests and their replies are those of Linux's i915_drm.h.

#include "mesa/intel_device.h"

#include <i915_drm.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstring>
#include <span>
#include <string>

namespace lanewise::bench {
namespace {

// Mesa adds workarounds for early revisions of a chip, so this is a late one.
constexpr uint8_t kRevision = 8;
constexpr uint64_t kMemoryBytes = uint64_t{4} << 30;
// This is DRM_I915_QUERY_GEOMETRY_SUBSLICES, which Debian 12's header does not have.
constexpr uint64_t kQueryGeometrySubslices = 6;

// Holds libdrm's description of the GPU, whose structures point to one another.
struct Gpu {
  // Mesa opens this file and maps the GPU's buffers from it, which gives ordinary memory.
  std::string file = "/dev/zero";
  std::string driver = "i915";
  std::array<char*, DRM_NODE_MAX> nodes = {file.data(), file.data(), file.data()};
  drmPciBusInfo bus{};
  drmPciDeviceInfo chip{.vendor_id = 0x8086, .revision_id = kRevision};
  drmDevice device{nodes.data(), 1 << DRM_NODE_RENDER, DRM_BUS_PCI, {&bus}, {&chip}};
  drmVersion version{.name_len = static_cast<int>(driver.size()), .name = driver.data()};
  uint32_t last_handle = 0;

  bool exists() const { return chip.device_id != 0; }
} gpu;

// A query's reply is a header and then an array. The caller asks first for its length, and then for its contents.
template <class Header, class Element, size_t Count>
void reply(drm_i915_query_item& item, const Header& header, const std::array<Element, Count>& elements) {
  if (item.length != 0) {
    auto* const bytes = reinterpret_cast<std::byte*>(item.data_ptr);
    std::memcpy(bytes, &header, sizeof header);
    std::memcpy(bytes + sizeof header, elements.data(), sizeof elements);
  }
  item.length = sizeof header + sizeof elements;
}

// The GPU has one slice of six subslices, each with 16 execution units. Only that last number affects the compiler.
void reply_with_topology(drm_i915_query_item& item) {
  constexpr uint16_t kSubslices = 6;
  std::array<uint8_t, 2 + (2 * kSubslices)> masks{};
  masks.fill(0xff);
  masks[0] = 1;
  masks[1] = (1 << kSubslices) - 1;
  reply(item,
        drm_i915_query_topology_info{.max_slices = 1,
                                     .max_subslices = kSubslices,
                                     .max_eus_per_subslice = 16,
                                     .subslice_offset = 1,
                                     .subslice_stride = 1,
                                     .eu_offset = 2,
                                     .eu_stride = 2},
        masks);
}

void answer(drm_i915_query_item& item) {
  const auto memory = [](uint16_t kind) { return drm_i915_memory_region_info{{kind}, 0, kMemoryBytes, kMemoryBytes}; };
  switch (item.query_id) {
    case DRM_I915_QUERY_TOPOLOGY_INFO:
    case kQueryGeometrySubslices: return reply_with_topology(item);
    case DRM_I915_QUERY_ENGINE_INFO:
      return reply(item, drm_i915_query_engine_info{.num_engines = 1},
                   std::array{drm_i915_engine_info{{I915_ENGINE_CLASS_RENDER}}});
    case DRM_I915_QUERY_MEMORY_REGIONS:
      return reply(item, drm_i915_query_memory_regions{.num_regions = 2},
                   std::array{memory(I915_MEMORY_CLASS_SYSTEM), memory(I915_MEMORY_CLASS_DEVICE)});
    default: item.length = -EINVAL;
  }
}

// Nearly every parameter asks whether a feature is present, and the answer is yes.
void answer(const drm_i915_getparam& parameter) {
  constexpr int kVersionWithMmapOffsets = 4;
  *parameter.value = parameter.param == I915_PARAM_MMAP_GTT_VERSION ? kVersionWithMmapOffsets : 1;
}

// A request that is not listed succeeds and changes nothing.
void answer(uint32_t request, void* argument) {
  switch (request) {
    case DRM_IOCTL_I915_GETPARAM: return answer(*static_cast<drm_i915_getparam*>(argument));
    case DRM_IOCTL_I915_QUERY: {
      const auto& query = *static_cast<drm_i915_query*>(argument);
      for (auto& item : std::span(reinterpret_cast<drm_i915_query_item*>(query.items_ptr), query.num_items))
        answer(item);
      return;
    }
    case DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM: {
      auto& parameter = *static_cast<drm_i915_gem_context_param*>(argument);
      parameter.value = parameter.param == I915_CONTEXT_PARAM_GTT_SIZE ? uint64_t{1} << 48 : 0;
      return;
    }
    case DRM_IOCTL_GET_CAP: static_cast<drm_get_cap*>(argument)->value = 1; return;
    case DRM_IOCTL_SYNCOBJ_CREATE: static_cast<drm_syncobj_create*>(argument)->handle = ++gpu.last_handle; return;
    case DRM_IOCTL_I915_GEM_CREATE:
    case DRM_IOCTL_I915_GEM_CREATE_EXT:  // its argument starts with the same fields
      static_cast<drm_i915_gem_create*>(argument)->handle = ++gpu.last_handle;
      return;
    default: return;
  }
}

}  // namespace

void pretend_to_have_intel_gpu(uint16_t device_id) { gpu.chip.device_id = device_id; }

}  // namespace lanewise::bench

using lanewise::bench::gpu;

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming): these are libdrm's names
extern "C" {

int drmGetDevice2(int, uint32_t, drmDevicePtr* device) {
  *device = &gpu.device;
  return 0;
}

int drmGetDevices2(uint32_t, drmDevicePtr* devices, int room) {
  if (devices != nullptr && room > 0) devices[0] = &gpu.device;
  return gpu.exists() ? 1 : 0;
}

drmVersionPtr drmGetVersion(int) { return &gpu.version; }

void drmFreeDevice(drmDevicePtr*) {}
void drmFreeDevices(drmDevicePtr*, int) {}
void drmFreeVersion(drmVersionPtr) {}

int ioctl(int file, unsigned long request, ...) noexcept {
  std::va_list arguments;
  va_start(arguments, request);
  void* const argument = va_arg(arguments, void*);
  va_end(arguments);
  if (_IOC_TYPE(request) != DRM_IOCTL_BASE) return static_cast<int>(syscall(SYS_ioctl, file, request, argument));
  lanewise::bench::answer(request, argument);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
