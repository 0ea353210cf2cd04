// Answers clGetDeviceInfo.

#include <unistd.h>

#include <map>

#include "abi/image_state.h"
#include "driver/opencl/device/device.h"
#include "frontend/clang/clang.h"
#include "ir/reflection.h"
#include "runtime/host.h"

namespace lanewise::opencl {
namespace {

using Answers = std::map<cl_device_info, Answer>;
using Names = std::vector<std::string_view>;

std::vector<cl_name_version> in_versions(std::string_view name, std::initializer_list<std::pair<int, int>> versions) {
  std::vector<cl_name_version> list;
  for (const auto& [major, minor] : versions)
    list.push_back(with_versions({&name, 1}, CL_MAKE_VERSION(major, minor, 0))[0]);
  return list;
}

Answers identity(const Device& device) {
  const Capabilities capabilities = device.settings.capabilities();
  Names extensions(kPlatformExtensions.begin(), kPlatformExtensions.end());
  std::ranges::copy(clang::extensions(capabilities), std::back_inserter(extensions));
  return {
      {CL_DEVICE_TYPE, device.type()},
      {CL_DEVICE_NAME, device_name(device.settings)},
      {CL_DEVICE_VENDOR, "Lanewise"},
      {CL_DEVICE_VENDOR_ID, cl_uint{0}},
      {CL_DEVICE_PLATFORM, the_platform().handle()},
      {CL_DRIVER_VERSION, LANEWISE_VERSION},
      {CL_DEVICE_PROFILE, "FULL_PROFILE"},
      {CL_DEVICE_VERSION, "OpenCL 3.0 Lanewise"},
      {CL_DEVICE_NUMERIC_VERSION, cl_version{CL_MAKE_VERSION(3, 0, 0)}},
      {CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 Lanewise"},
      {CL_DEVICE_OPENCL_C_ALL_VERSIONS, in_versions("OpenCL C", {{1, 0}, {1, 1}, {1, 2}, {3, 0}})},
      {CL_DEVICE_OPENCL_C_FEATURES, with_versions(clang::features(capabilities), CL_MAKE_VERSION(3, 0, 0))},
      {CL_DEVICE_IL_VERSION, "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4"},
      {CL_DEVICE_ILS_WITH_VERSION, in_versions("SPIR-V", {{1, 0}, {1, 1}, {1, 2}, {1, 3}, {1, 4}})},
      {CL_DEVICE_EXTENSIONS, joined(extensions)},
      {CL_DEVICE_EXTENSIONS_WITH_VERSION, with_versions(extensions, CL_MAKE_VERSION(1, 0, 0))},
      {CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, "v0000-01-01-00"},
      {CL_DEVICE_AVAILABLE, true},
      {CL_DEVICE_COMPILER_AVAILABLE, true},
      {CL_DEVICE_LINKER_AVAILABLE, true},
      {CL_DEVICE_REFERENCE_COUNT, cl_uint{1}},
  };
}

Answers execution(const Settings& settings) {
  std::vector<size_t> subgroup_sizes;
  for (uint32_t size = settings.min_subgroup_size(); size <= settings.max_subgroup_size(); size *= 2)
    subgroup_sizes.push_back(size);
  const size_t invocations = max_invocations(settings, settings.default_subgroup_size());
  constexpr cl_device_atomic_capabilities kAtomics =
      CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
      CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
  return {
      {CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{settings.threads}},
      {CL_DEVICE_MAX_CLOCK_FREQUENCY, cl_uint{1000}},  // The value is made up, since programs divide by it.
      {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, cl_uint{3}},
      {CL_DEVICE_MAX_WORK_ITEM_SIZES, std::vector<size_t>(3, invocations)},
      {CL_DEVICE_MAX_WORK_GROUP_SIZE, invocations},
      {CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t{settings.default_subgroup_size()}},
      {CL_DEVICE_MAX_NUM_SUB_GROUPS, cl_uint{max_subgroups(settings)}},
      {CL_DEVICE_SUB_GROUP_SIZES_INTEL, subgroup_sizes},
      {CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, true},
      {CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, true},
      {CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, true},
      {CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, kAtomics},
      {CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, kAtomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM},
      {CL_DEVICE_EXECUTION_CAPABILITIES, cl_device_exec_capabilities{CL_EXEC_KERNEL}},
      {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, kQueueProperties},
      {CL_DEVICE_PROFILING_TIMER_RESOLUTION, size_t{1}},
      {CL_DEVICE_MAX_PARAMETER_SIZE, size_t{kMaxArgumentBytes / 2}},  // The other half is left for padding.
      {CL_DEVICE_PRINTF_BUFFER_SIZE, size_t{16} << 20},  // The value is made up, since output is not buffered.
      {CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, true},
  };
}

Answers numbers(const Capabilities& capabilities) {
  constexpr cl_device_fp_config kIeee =
      CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
  Answers answers = {
      {CL_DEVICE_ADDRESS_BITS, cl_uint{64}}, {CL_DEVICE_ENDIAN_LITTLE, true},
      {CL_DEVICE_HALF_FP_CONFIG, kIeee},     {CL_DEVICE_SINGLE_FP_CONFIG, kIeee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT},
      {CL_DEVICE_DOUBLE_FP_CONFIG, kIeee},
  };
  // Lanewise vectorises across work-items, so kernels gain nothing by using vector types.
  for (cl_device_info name = CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR; name <= CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE;
       ++name) {
    answers.emplace(name, cl_uint{1});
  }
  answers.emplace(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, cl_uint{1});
  for (cl_device_info name = CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR; name <= CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF; ++name) {
    answers.emplace(name, cl_uint{1});
  }
  if (!capabilities.has_doubles) {
    answers.insert_or_assign(CL_DEVICE_DOUBLE_FP_CONFIG, cl_device_fp_config{0});
    answers.insert_or_assign(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, cl_uint{0});
    answers.insert_or_assign(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, cl_uint{0});
  }
  return answers;
}

Answers memory() {
  return {
      {CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong{device_memory_size()}},
      {CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong{largest_allocation()}},
      // The driver also accepts __constant arguments that are larger than the size that it reports here.
      {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl_ulong{kMaxConstantBytes}},
      {CL_DEVICE_MAX_CONSTANT_ARGS, cl_uint{128}},
      {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, cl_device_mem_cache_type{CL_READ_WRITE_CACHE}},
      {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, cl_uint{64}},
      {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, static_cast<cl_ulong>(std::max(0L, sysconf(_SC_LEVEL2_CACHE_SIZE)))},
      {CL_DEVICE_LOCAL_MEM_TYPE, cl_device_local_mem_type{CL_LOCAL}},
      {CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong{kMaxSharedBytes}},
      {CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint{kMemoryAlignment * 8}},
      {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, cl_uint{kMemoryAlignment}},
      {CL_DEVICE_HOST_UNIFIED_MEMORY, true},
      {CL_DEVICE_IMAGE_SUPPORT, true},
      {CL_DEVICE_MAX_READ_IMAGE_ARGS, cl_uint{128}},
      {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, cl_uint{128}},
      {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, cl_uint{128}},
      {CL_DEVICE_MAX_SAMPLERS, cl_uint{128}},
      {CL_DEVICE_IMAGE2D_MAX_WIDTH, size_t{kMaxImageExtent}},
      {CL_DEVICE_IMAGE2D_MAX_HEIGHT, size_t{kMaxImageExtent}},
      {CL_DEVICE_IMAGE3D_MAX_WIDTH, kMaxImageLayers},
      {CL_DEVICE_IMAGE3D_MAX_HEIGHT, kMaxImageLayers},
      {CL_DEVICE_IMAGE3D_MAX_DEPTH, kMaxImageLayers},
      {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, kMaxImageLayers},
      {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, kMaxImageBufferTexels},
  };
}

Answers absent() {
  Answers answers = {
      {CL_DEVICE_BUILT_IN_KERNELS, ""},
      {CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, with_versions({}, 0)},
      {CL_DEVICE_PARENT_DEVICE, cl_device_id{}},
      {CL_DEVICE_PARTITION_PROPERTIES, cl_device_partition_property{0}},
      {CL_DEVICE_PARTITION_TYPE, std::vector<cl_device_partition_property>()},
  };
  for (const cl_device_info name :
       {CL_DEVICE_ERROR_CORRECTION_SUPPORT, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, CL_DEVICE_PIPE_SUPPORT,
        CL_DEVICE_MAX_PIPE_ARGS, CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, CL_DEVICE_PIPE_MAX_PACKET_SIZE,
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES, CL_DEVICE_IMAGE_PITCH_ALIGNMENT, CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT,
        CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, CL_DEVICE_MAX_ON_DEVICE_QUEUES,
        CL_DEVICE_MAX_ON_DEVICE_EVENTS, CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT,
        CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT}) {
    answers.emplace(name, cl_uint{0});
  }
  for (const cl_device_info name :
       {CL_DEVICE_PARTITION_AFFINITY_DOMAIN, CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES,
        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE,
        CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE}) {
    answers.emplace(name, cl_ulong{0});
  }
  return answers;
}

Answer device_info(cl_device_id handle, cl_device_info name) {
  const Ref<Device> device = Device::find(handle);
  static const auto* const kParts = new std::array{identity(*device), execution(device->settings),
                                                   numbers(device->settings.capabilities()), memory(), absent()};
  for (const Answers& part : *kParts) {
    if (const auto found = part.find(name); found != part.end()) return found->second;
  }
  throw Failure{CL_INVALID_VALUE};
}

}  // namespace

size_t largest_allocation() { return std::min(kMaxAllocation, device_memory_size()); }

void add_device_functions(Table& table) { table.clGetDeviceInfo = kGuarded<device_info>; }

}  // namespace lanewise::opencl
