// Running a kernel over a range of work-items.

#include <cstring>

#include "driver/opencl/program/kernel.h"
#include "runtime/host.h"
#include "support/bits.h"

namespace lanewise::opencl {
namespace {

using Kind = KernelArgument::Kind;
using Size = KernelInfo::Size;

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

// For a kernel that cannot tell: full subgroups, and the same code for most ranges. The last ones may be padded.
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

// A power of two if one fills a subgroup, as there are few of those to compile for.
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

Size workgroup_size_for(const Executable::Entry& kernel, const NdRange& range, const size_t* given) {
  if (given != nullptr || kernel.required_size) return checked_size(kernel, range, given);
  const bool can_tell = kernel.asks_about_workgroup || kernel.cooperates;
  return can_tell ? dividing_size(range, kernel.subgroup_size) : padded_size(range);
}

// Rounded up where they still fit, so that a size that varies does not need new code each time.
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

// The kernel with the arguments that it had when it was enqueued.
class Launch {
 public:
  Launch(const Kernel& kernel, const NdRange& range, const size_t* local_size)
      : push_constants_(kernel.push_constants) {
    std::memcpy(push_constants_.data(), &range, sizeof(range));
    bind(kernel);
    spirv::KernelShape shape{workgroup_size_for(*kernel.entry, range, local_size), local_sizes_of(kernel)};
    for (size_t axis = 0; axis < 3; ++axis) {
      const uint64_t extent = shape.workgroup_size[axis];
      require(range.size[axis] <= extent * kMaxWorkgroupsPerAxis, CL_INVALID_GLOBAL_WORK_SIZE);
      count_[axis] = static_cast<uint32_t>(divide_up(range.size[axis], extent));
      shape.is_padded |= range.size[axis] % extent != 0;
      shape.has_wide_ids |= range.offset[axis] != 0 || count_[axis] * extent > UINT32_MAX;
    }
    code_ = kernel.executable->variants_for(*kernel.entry, shape)->kernel_for(resources_);
  }

  void run() const {
    StandardStreams streams;
    code_->run({resources_, push_constants_, count_, {}, &streams, the_device().settings.threads});
  }

 private:
  struct Bound {
    Descriptor descriptor;
    Ref<Memory> memory;
    SamplerState sampler;
  };

  void bind(const Kernel& kernel) {
    bound_.reserve(kernel.arguments.size());  // they must not move
    for (size_t i = 0; i < kernel.arguments.size(); ++i) {
      const Kernel::Argument& argument = kernel.arguments[i];
      const Kind kind = kernel.entry->arguments[i].kind;
      require(argument.is_set, CL_INVALID_KERNEL_ARGS);
      if (kind == Kind::value || kind == Kind::local) continue;
      Bound& bound = bound_.emplace_back(Bound{.sampler = argument.sampler});
      resources_.push_back(&bound.descriptor);
      if (kind == Kind::sampler) bound.descriptor = descriptor_of(bound.sampler);
      if (!argument.memory) continue;
      bound.memory = argument.memory->lock();
      require(bound.memory != nullptr, CL_INVALID_KERNEL_ARGS);
      bound.descriptor = kind == Kind::image
                             ? descriptor_of(bound.memory->image)
                             : Descriptor{bound.memory->address, static_cast<uint32_t>(bound.memory->size)};
    }
  }

  std::vector<std::byte> push_constants_;
  std::vector<Bound> bound_;
  std::vector<const Descriptor*> resources_;
  Size count_{};
  std::shared_ptr<const lanewise::Kernel> code_;
};

template <cl_command_type kType>
void enqueue(cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const size_t* offset, const size_t* size,
             const size_t* local_size, cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  const Ref<Kernel> kernel = Kernel::find(handle);
  require(kernel->program->context == submission.context(), CL_INVALID_CONTEXT);
  const auto launch = std::make_shared<Launch>(*kernel, range_of(dimensions, offset, size), local_size);
  submission.submit(kType, [launch] { launch->run(); });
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
