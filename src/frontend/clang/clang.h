// Turns OpenCL C into Kernel SPIR-V. clang runs as a process of its own, so a crash there is only a failed build.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace lanewise::clang {

// What kernels may use.
inline constexpr auto kExtensions = std::to_array<std::string_view>({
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
inline constexpr auto kFeatures = std::to_array<std::string_view>({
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

struct Options {
  std::vector<std::string> arguments;  // for clang
  bool may_contract = false;           // across statements

  // As clBuildProgram takes them. Fails on one that OpenCL does not define.
  static Options parse(std::string_view text);
};

struct Source {
  std::string name;  // for messages
  std::string_view text;
  std::map<std::string, std::string> headers;  // by the names that include them
};

struct Compiled {
  std::vector<uint32_t> words;  // empty if it failed
  std::string log;
};

Compiled compile(const Source& source, const Options& options);

}  // namespace lanewise::clang
