// Lists the extensions and optional features of OpenCL C that Lanewise supports, and tells clang about them.

#include <fmt/ranges.h>

#include <array>
#include <span>

#include "frontend/clang/clang.h"

namespace lanewise::clang {
namespace {

constexpr auto kExtensions = std::to_array<std::string_view>({
    "cl_khr_byte_addressable_store",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_3d_image_writes",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_subgroups",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_subgroup_clustered_reduce",
    "cl_intel_required_subgroup_size",
});
constexpr auto kFeatures = std::to_array<std::string_view>({
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
});

// Returns the extensions or features in `all` that the device can support. The extensions for 64-bit atomics cover
// local memory too, so they need `has_shared_int64_atomics`.
std::vector<std::string_view> offered(std::span<const std::string_view> all, const Capabilities& capabilities) {
  std::vector<std::string_view> names(all.begin(), all.end());
  std::erase_if(names, [&](std::string_view name) {
    return (name.ends_with("_fp64") && !capabilities.has_doubles) ||
           (name.starts_with("cl_khr_int64_") && !capabilities.has_shared_int64_atomics);
  });
  return names;
}

}  // namespace

std::vector<std::string_view> extensions(const Capabilities& capabilities) {
  return offered(kExtensions, capabilities);
}
std::vector<std::string_view> features(const Capabilities& capabilities) { return offered(kFeatures, capabilities); }

std::vector<std::string> extension_arguments(const Capabilities& capabilities) {
  const std::vector<std::string_view> names = extensions(capabilities);
  std::vector<std::string> arguments = {
      fmt::format("-cl-ext=-all,+{},+{}", fmt::join(names, ",+"), fmt::join(features(capabilities), ",+")),
      // A program may enable any extension with a pragma. This silences clang's warning that some of those extensions
      // are unknown or unsupported.
      "-Wno-ignored-pragmas",
      // clang declares get_enqueued_num_sub_groups only from OpenCL C 2.0 on. It equals get_num_sub_groups, because all
      // the work-groups of a launch have the same size.
      "-Dget_enqueued_num_sub_groups=get_num_sub_groups",
  };
  // Every extension's macro is defined here. clang itself defines those of the subgroup extensions only from OpenCL C
  // 2.0 on, but it declares an extension's functions in any version once the macro is defined.
  for (const std::string_view name : names) arguments.push_back(fmt::format("-D{}", name));
  return arguments;
}

}  // namespace lanewise::clang
