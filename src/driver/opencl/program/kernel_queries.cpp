// Answers queries about a kernel, its work-groups, its subgroups and its arguments.

#include <fmt/ranges.h>

#include <numeric>

#include "driver/opencl/program/kernel.h"
#include "runtime/host.h"
#include "support/bits.h"

namespace lanewise::opencl {
namespace {

using Kind = KernelArgument::Kind;

std::string attributes_of(const KernelInfo& kernel) {
  std::vector<std::string> attributes;
  const auto add = [&](std::string_view name, const auto& value) {
    attributes.push_back(fmt::format("{}({})", name, value));
  };
  if (kernel.required_size) add("reqd_work_group_size", fmt::to_string(fmt::join(*kernel.required_size, ",")));
  if (kernel.hinted_size) add("work_group_size_hint", fmt::to_string(fmt::join(*kernel.hinted_size, ",")));
  if (!kernel.hinted_type.empty()) add("vec_type_hint", kernel.hinted_type);
  if (kernel.required_subgroup_size) add("intel_reqd_sub_group_size", *kernel.required_subgroup_size);
  return fmt::to_string(fmt::join(attributes, " "));
}

Answer kernel_info(cl_kernel handle, cl_kernel_info name) {
  const Ref<Kernel> kernel = Kernel::find(handle);
  switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return kernel->entry->name;
    case CL_KERNEL_NUM_ARGS: return static_cast<cl_uint>(kernel->arguments.size());
    case CL_KERNEL_REFERENCE_COUNT: return kernel->references();
    case CL_KERNEL_CONTEXT: return kernel->program->context->handle();
    case CL_KERNEL_PROGRAM: return kernel->program->handle();
    case CL_KERNEL_ATTRIBUTES: return attributes_of(*kernel->entry);
    default: throw Failure{CL_INVALID_VALUE};
  }
}

Ref<Kernel> find_on(cl_kernel handle, cl_device_id device) {
  Ref<Kernel> kernel = Kernel::find(handle);
  if (device != nullptr) Device::find(device);
  return kernel;
}

Triple required_size_of(const KernelInfo& kernel) {
  const auto [x, y, z] = kernel.required_size.value_or(KernelInfo::Size{});
  return {x, y, z};
}

size_t largest_workgroup(const Executable::Entry& kernel) {
  const auto [x, y, z] = required_size_of(kernel);
  return kernel.required_size ? x * y * z : max_invocations(the_device().settings, kernel.subgroup_size);
}

Answer workgroup_info(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name) {
  const Ref<Kernel> kernel = find_on(handle, device);
  const Executable::Entry& entry = *kernel->entry;
  switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return largest_workgroup(entry);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return required_size_of(entry);
    case CL_KERNEL_LOCAL_MEM_SIZE: return cl_ulong{kernel->local_bytes()};
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return size_t{entry.subgroup_size};
    case CL_KERNEL_PRIVATE_MEM_SIZE: return cl_ulong{entry.private_bytes};
    default: throw Failure{CL_INVALID_VALUE};
  }
}

// Returns a local size that gives this many subgroups, or all zeros if there is none.
std::vector<size_t> size_for_subgroups(const Executable::Entry& entry, size_t subgroups, size_t dimensions) {
  Triple size = entry.required_size ? required_size_of(entry) : Triple{subgroups * entry.subgroup_size, 1, 1};
  const size_t most = divide_up<size_t>(largest_workgroup(entry), entry.subgroup_size);
  const bool fits = std::all_of(size.begin() + dimensions, size.end(), [](size_t extent) { return extent == 1; });
  if (!fits || subgroups == 0 || (entry.required_size ? subgroups != most : subgroups > most)) size = {};
  return {size.begin(), size.begin() + dimensions};
}

void subgroup_info(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name, size_t input_size,
                   const void* input, size_t capacity, void* out, size_t* size_out) {
  const Ref<Kernel> kernel = find_on(handle, device);
  const Executable::Entry& entry = *kernel->entry;
  const auto product_of_input = [&](size_t most_factors) {
    const std::span factors(static_cast<const size_t*>(input), input_size / sizeof(size_t));
    require(
        input != nullptr && !factors.empty() && factors.size() <= most_factors && factors.size_bytes() == input_size,
        CL_INVALID_VALUE);
    return std::reduce(factors.begin(), factors.end(), size_t{1}, std::multiplies());
  };
  const auto answer = [&]() -> Answer {
    const size_t size = entry.subgroup_size;
    switch (name) {
      case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: product_of_input(3); return size;
      case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: return divide_up(product_of_input(3), size);
      case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return size_for_subgroups(entry, product_of_input(1),
                                  out != nullptr ? std::clamp<size_t>(capacity / sizeof(size_t), 1, 3) : 3);
      case CL_KERNEL_MAX_NUM_SUB_GROUPS: return divide_up(largest_workgroup(entry), size);
      case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return size_t{0};
      case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: return size_t{entry.required_subgroup_size.value_or(0)};
      default: throw Failure{CL_INVALID_VALUE};
    }
  };
  answer().give(capacity, out, size_out);
}

cl_kernel_arg_address_qualifier address_qualifier(const KernelArgument& argument) {
  switch (argument.kind) {
    case Kind::global:
    case Kind::image: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case Kind::constant: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case Kind::local: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier access_qualifier(const KernelArgument& argument) {
  if (argument.kind != Kind::image) return CL_KERNEL_ARG_ACCESS_NONE;
  if (!argument.image.is_written) return CL_KERNEL_ARG_ACCESS_READ_ONLY;
  return argument.image.is_read ? CL_KERNEL_ARG_ACCESS_READ_WRITE : CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
}

cl_kernel_arg_type_qualifier type_qualifier(const KernelArgument& argument) {
  const auto bit_if = [&](std::string_view word, cl_kernel_arg_type_qualifier bit) {
    return argument.qualifiers.find(word) != std::string::npos ? bit : 0;
  };
  return bit_if("const", CL_KERNEL_ARG_TYPE_CONST) | bit_if("restrict", CL_KERNEL_ARG_TYPE_RESTRICT) |
         bit_if("volatile", CL_KERNEL_ARG_TYPE_VOLATILE);
}

// OpenCL promises information about arguments only with -cl-kernel-arg-info. But other drivers also give it to programs
// that pass no options at all, and such programs have come to rely on that.
bool has_argument_info(Program& program) {
  const std::optional<std::string>& options = program.build.options;
  return program.origin != Program::Origin::source || !options ||
         options->find("-cl-kernel-arg-info") != std::string::npos;
}

Answer argument_info(cl_kernel handle, cl_uint index, cl_kernel_arg_info name) {
  const Ref<Kernel> kernel = Kernel::find(handle);
  require(index < kernel->arguments.size(), CL_INVALID_ARG_INDEX);
  require(has_argument_info(*kernel->program), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  const KernelArgument& argument = kernel->entry->arguments[index];
  const auto if_known = [](const std::string& text) {
    require(!text.empty(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    return text;
  };
  switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return address_qualifier(argument);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return access_qualifier(argument);
    case CL_KERNEL_ARG_TYPE_QUALIFIER: if_known(argument.type_name); return type_qualifier(argument);
    case CL_KERNEL_ARG_TYPE_NAME: return if_known(argument.type_name);
    case CL_KERNEL_ARG_NAME: return if_known(argument.name);
    default: throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

void add_kernel_queries(Table& table) {
  table.clGetKernelInfo = kGuarded<kernel_info>;
  table.clGetKernelWorkGroupInfo = kGuarded<workgroup_info>;
  table.clGetKernelSubGroupInfo = table.clGetKernelSubGroupInfoKHR = kGuarded<subgroup_info>;
  table.clGetKernelArgInfo = kGuarded<argument_info>;
}

}  // namespace lanewise::opencl
