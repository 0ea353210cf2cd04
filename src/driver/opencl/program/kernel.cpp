// Creates kernels and sets their arguments.

#include "driver/opencl/program/kernel.h"

#include <cstring>

namespace lanewise::opencl {
namespace {

using Kind = KernelArgument::Kind;

Ref<Kernel> make_kernel(const Ref<Program>& program, const Ref<Executable>& executable,
                        const Executable::Entry& entry) {
  Ref<Kernel> kernel = Kernel::make();
  kernel->program = program;
  kernel->executable = executable;
  kernel->entry = &entry;
  kernel->arguments.resize(entry.arguments.size());
  kernel->push_constants.resize(entry.push_constant_size);
  return kernel;
}

cl_kernel create(cl_program handle, const char* name) {
  const Ref<Program> program = Program::find(handle);
  const Ref<Executable> executable = program->executable();
  require(name != nullptr, CL_INVALID_VALUE);
  const auto entry = std::ranges::find(executable->entries(), name, &KernelInfo::name);
  require(entry != executable->entries().end(), CL_INVALID_KERNEL_NAME);
  return make_kernel(program, executable, *entry)->publish();
}

void create_all(cl_program handle, cl_uint capacity, cl_kernel* kernels, cl_uint* count) {
  const Ref<Program> program = Program::find(handle);
  const Ref<Executable> executable = program->executable();
  const std::span<const Executable::Entry> entries = executable->entries();
  if (kernels != nullptr) {
    require(capacity >= entries.size(), CL_INVALID_VALUE);
    for (const Executable::Entry& entry : entries) *kernels++ = make_kernel(program, executable, entry)->publish();
  }
  give(count, static_cast<cl_uint>(entries.size()));
}

cl_kernel clone(cl_kernel handle) {
  const Ref<Kernel> original = Kernel::find(handle);
  const Ref<Kernel> kernel = make_kernel(original->program, original->executable, *original->entry);
  kernel->arguments = original->arguments;
  kernel->push_constants = original->push_constants;
  return kernel->publish();
}

template <class Handle>
Handle handle_at(const void* value, size_t size) {
  require(size == sizeof(Handle), CL_INVALID_ARG_SIZE);
  Handle handle = nullptr;
  if (value != nullptr) std::memcpy(static_cast<void*>(&handle), value, size);
  return handle;
}

Ref<Memory> memory_for(const KernelArgument& parameter, cl_mem handle, const Ref<Context>& context) {
  Ref<Memory> memory = Memory::find(handle);
  require(memory->context == context && memory->is_image() == (parameter.kind == Kind::image), CL_INVALID_MEM_OBJECT);
  if (!memory->is_image()) return memory;
  require(ImageType::of(memory->type)->suits(parameter.image), CL_INVALID_ARG_VALUE);
  const cl_mem_flags forbidden =
      (parameter.image.is_read ? CL_MEM_WRITE_ONLY : 0) | (parameter.image.is_written ? CL_MEM_READ_ONLY : 0);
  require((memory->flags & forbidden) == 0, CL_INVALID_ARG_VALUE);
  return memory;
}

void set_argument(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  const Ref<Kernel> kernel = Kernel::find(handle);
  require(index < kernel->arguments.size(), CL_INVALID_ARG_INDEX);
  const KernelArgument& parameter = kernel->entry->arguments[index];
  const bool is_buffer = parameter.kind == Kind::global || parameter.kind == Kind::constant;
  require(is_buffer || (value == nullptr) == (parameter.kind == Kind::local),
          parameter.kind == Kind::sampler ? CL_INVALID_SAMPLER : CL_INVALID_ARG_VALUE);
  Kernel::Argument argument{.is_set = true};
  if (parameter.kind == Kind::value) {
    require(size == parameter.size, CL_INVALID_ARG_SIZE);
    std::memcpy(kernel->push_constants.data() + parameter.place, value, size);
  } else if (parameter.kind == Kind::local) {
    require(size != 0, CL_INVALID_ARG_SIZE);
    // The size is limited so that the sum over all arguments cannot overflow.
    argument.local_size = std::min<size_t>(size, UINT32_MAX);
  } else if (parameter.kind == Kind::sampler) {
    const Ref<Sampler> sampler = Sampler::find(handle_at<cl_sampler>(value, size));
    require(sampler->context == kernel->program->context, CL_INVALID_SAMPLER);
    argument.sampler = sampler->state;
  } else if (auto* memory = handle_at<cl_mem>(value, size); memory != nullptr || !is_buffer) {
    argument.memory = memory_for(parameter, memory, kernel->program->context);
  }
  kernel->arguments[index] = std::move(argument);
}

}  // namespace

size_t Kernel::local_bytes() const {
  size_t total = entry->local_bytes;
  for (const Argument& argument : arguments) total += argument.local_size;
  return total;
}

void add_kernel_functions(Table& table) {
  table.clCreateKernel = kGuarded<create>;
  table.clCreateKernelsInProgram = kGuarded<create_all>;
  table.clCloneKernel = kGuarded<clone>;
  table.clSetKernelArg = kGuarded<set_argument>;
}

}  // namespace lanewise::opencl
