// Turns a kernel and a range of work-items into a dispatch.

#include <cstring>

#include "driver/opencl/program/kernel.h"
#include "runtime/host.h"
#include "support/bits.h"

namespace lanewise::opencl {
namespace {

using Kind = KernelArgument::Kind;
using Size = KernelInfo::Size;

constexpr uint32_t kFewInvocations = 16;
constexpr uint32_t kPreferredInvocations = 64;
constexpr uint32_t kLargestChosen = 256;

NdRange range_of(cl_uint dimensions, const size_t* offset, const size_t* size) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
  NdRange range{.size = {1, 1, 1}, .dimensions = dimensions};
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    range.size[axis] = size != nullptr ? size[axis] : 0;
    range.offset[axis] = offset != nullptr ? offset[axis] : 0;
    require(range.offset[axis] <= SIZE_MAX - range.size[axis], CL_INVALID_GLOBAL_OFFSET);
  }
  return range;
}

Size checked_size(const Executable::Entry& kernel, const NdRange& range, const size_t* given) {
  Size size = kernel.required_size.value_or(Size{1, 1, 1});
  if (given != nullptr) {
    size = {1, 1, 1};
    uint64_t total = 1;
    for (cl_uint axis = 0; axis < range.dimensions; ++axis) {
      require(given[axis] <= kMaxInvocations, CL_INVALID_WORK_ITEM_SIZE);
      size[axis] = static_cast<uint32_t>(given[axis]);
      total *= given[axis];
    }
    require(total != 0 && total <= max_invocations(the_device().settings, kernel.subgroup_size) &&
                kernel.required_size.value_or(size) == size,
            CL_INVALID_WORK_GROUP_SIZE);
  }
  for (size_t axis = 0; axis < 3; ++axis) require(range.size[axis] % size[axis] == 0, CL_INVALID_WORK_GROUP_SIZE);
  return size;
}

// Chooses a work-group size for a kernel that cannot observe it. The size fills whole subgroups and is the same for
// most ranges, so they share their code. The last work-groups may reach past the end of the range.
Size padded_size(const NdRange& range) {
  Size size = {1, 1, 1};
  uint32_t room = kPreferredInvocations;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (range.size[axis] == 1) continue;
    const bool is_last =
        std::all_of(range.size.begin() + axis + 1, range.size.end(), [](uint64_t n) { return n == 1; });
    size[axis] = is_last ? room : std::bit_ceil(static_cast<uint32_t>(std::min<uint64_t>(range.size[axis], room)));
    room /= size[axis];
  }
  return size;
}

// Chooses a work-group size that divides the range. Each size needs its own code, so it prefers powers of two, of which
// there are few, unless they give less than one full subgroup.
Size dividing_size(const NdRange& range, uint32_t subgroup_size) {
  const auto fill = [&](const auto& next_smaller) {
    Size size{};
    uint32_t room = kLargestChosen;
    for (size_t axis = 0; axis < 3; ++axis) {
      for (size[axis] = room; range.size[axis] % size[axis] != 0;) size[axis] = next_smaller(size[axis]);
      room /= size[axis];
    }
    return size;
  };
  const Size powers = fill([](uint32_t extent) { return extent / 2; });
  if (powers[0] * powers[1] * powers[2] >= subgroup_size) return powers;
  return fill([](uint32_t extent) { return extent - 1; });
}

// Programs written for CPUs ask for tiny work-groups, which fill a vector badly. A range with few work-items keeps
// them, because the threads share whole groups.
bool has_many_tiny_groups(const NdRange& range, const Size& size) {
  const double items =
      static_cast<double>(range.size[0]) * static_cast<double>(range.size[1]) * static_cast<double>(range.size[2]);
  return size[0] * size[1] * size[2] < kFewInvocations &&
         items >= kPreferredInvocations * the_device().settings.threads;
}

Size workgroup_size_for(const Executable::Entry& kernel, const NdRange& range, const size_t* given) {
  const bool can_tell = kernel.asks_about_workgroup || kernel.cooperates;
  if (given == nullptr && !kernel.required_size)
    return can_tell ? dividing_size(range, kernel.subgroup_size) : padded_size(range);
  const Size size = checked_size(kernel, range, given);
  // The sanitizer's findings must name the program's own work-groups.
  const bool must_keep = can_tell || kernel.required_size || kernel.may_wait || the_device().settings.sanitizer;
  return !must_keep && has_many_tiny_groups(range, size) ? padded_size(range) : size;
}

// Returns the sizes of the local arguments. They are rounded up if there is room, so that a size that varies does not
// need new code each time.
std::vector<uint32_t> local_sizes_of(const Kernel& kernel) {
  require(kernel.local_bytes() <= kMaxSharedBytes, CL_OUT_OF_RESOURCES);
  if (kernel.local_bytes() == kernel.entry->local_bytes) return {};
  const bool has_room = kernel.local_bytes() <= kMaxSharedBytes / 4;
  std::vector<uint32_t> sizes;
  for (const Kernel::Argument& argument : kernel.arguments) {
    const auto size = static_cast<uint32_t>(argument.local_size);
    sizes.push_back(has_room && !the_device().settings.sanitizer && size != 0 ? std::bit_ceil(size) : size);
  }
  return sizes;
}

// Holds the descriptor of one argument, and whatever that points to.
struct BoundArgument {
  Descriptor descriptor;
  Ref<Memory> memory;
  SamplerState sampler;
};

Permission permission_of(const Memory& memory) {
  if ((memory.flags & CL_MEM_READ_ONLY) != 0) return Permission::read_only;
  return (memory.flags & CL_MEM_WRITE_ONLY) != 0 ? Permission::write_only : Permission::any;
}

// Copies the arguments as they are now, and points the dispatch's resources at the copies.
Ref<const void> bind_arguments(const Kernel& kernel, BoundResources& resources) {
  const auto all = std::make_shared<std::vector<BoundArgument>>();
  all->reserve(kernel.arguments.size());  // The descriptors must not move as more are added.
  resources.arrays.reserve(kernel.arguments.size());
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    const Kernel::Argument& argument = kernel.arguments[i];
    const Kind kind = kernel.entry->arguments[i].kind;
    require(argument.is_set, CL_INVALID_KERNEL_ARGS);
    if (kind == Kind::value || kind == Kind::local) continue;
    BoundArgument& bound = all->emplace_back(BoundArgument{.sampler = argument.sampler});
    resources.arrays.push_back(&bound.descriptor);
    if (kind == Kind::sampler) bound.descriptor = descriptor_of(bound.sampler);
    if (!argument.memory) continue;
    bound.memory = argument.memory->lock();
    require(bound.memory != nullptr, CL_INVALID_KERNEL_ARGS);
    bound.descriptor = kind == Kind::image
                           ? descriptor_of(bound.memory->image)
                           : Descriptor{bound.memory->address, static_cast<uint32_t>(bound.memory->size)};
  }
  if (the_device().settings.sanitizer) {
    for (const BoundArgument& bound : *all)
      resources.uses.push_back({.permission = bound.memory ? permission_of(*bound.memory) : Permission::any});
  }
  return all;
}

Work launch_of(const Kernel& kernel, const NdRange& range, const size_t* local_size) {
  DispatchCommand dispatch{.push_constants = kernel.push_constants};
  std::memcpy(dispatch.push_constants.data(), &range, sizeof(range));
  Ref<const void> arguments = bind_arguments(kernel, dispatch.resources);
  spirv::KernelShape shape{workgroup_size_for(*kernel.entry, range, local_size), local_sizes_of(kernel)};
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint64_t extent = shape.workgroup_size[axis];
    require(range.size[axis] <= extent * kMaxWorkgroupsPerAxis, CL_INVALID_GLOBAL_WORK_SIZE);
    dispatch.workgroup_count[axis] = static_cast<uint32_t>(divide_up(range.size[axis], extent));
    shape.is_padded |= range.size[axis] % extent != 0;
    shape.has_wide_ids |= range.offset[axis] != 0 || dispatch.workgroup_count[axis] * extent > UINT32_MAX;
  }
  const uint32_t merged_invocations = has_many_tiny_groups(range, shape.workgroup_size) ? kPreferredInvocations : 1;
  Ref<Variants> variants = kernel.executable->variants_for(*kernel.entry, shape, merged_invocations);
  // The code is made now, so that the program learns of a failure from the call that enqueues it.
  variants->kernel_for(dispatch.resources.arrays);
  dispatch.shader = variants.get();
  return {std::move(dispatch), {std::move(arguments), std::move(variants)}};
}

template <cl_command_type kType>
void enqueue(cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const size_t* offset, const size_t* size,
             const size_t* local_size, cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  const Ref<Kernel> kernel = Kernel::find(handle);
  require(kernel->program->context == submission.context(), CL_INVALID_CONTEXT);
  submission.submit(kType, launch_of(*kernel, range_of(dimensions, offset, size), local_size));
}

void enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* wait_list, cl_event* event) {
  const size_t one = 1;
  enqueue<CL_COMMAND_TASK>(queue, kernel, 1, nullptr, &one, &one, count, wait_list, event);
}

}  // namespace

void add_launch_functions(Table& table) {
  table.clEnqueueNDRangeKernel = kGuarded<enqueue<CL_COMMAND_NDRANGE_KERNEL>>;
  table.clEnqueueTask = kGuarded<enqueue_task>;
}

}  // namespace lanewise::opencl
