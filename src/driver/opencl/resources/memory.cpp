// Creates buffers, and implements what they have in common with images.

#include "driver/opencl/resources/memory.h"

#include <bit>
#include <cstring>

#include "tools/hazards/opencl_checker.h"

namespace lanewise::opencl {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags kHostAccess = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kStorage = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                     size_t size, void* host) {
  const Ref<Memory> buffer = make_memory(context, properties, flags, host);
  require(size != 0 && size <= largest_allocation(), CL_INVALID_BUFFER_SIZE);
  buffer->size = size;
  buffer->allocate(host);
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) std::memcpy(buffer->address, host, size);
  return buffer->publish_new();
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host) {
  return create_buffer_with_properties(context, nullptr, flags, size, host);
}

cl_mem create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* info) {
  const Ref<Memory> parent = Memory::find(handle);
  require(!parent->is_image() && !parent->parent, CL_INVALID_MEM_OBJECT);
  check_memory_flags(flags);
  const Ref<Memory> buffer = Memory::make();
  buffer->flags = flags;
  buffer->inherit_from(parent);
  require(type == CL_BUFFER_CREATE_TYPE_REGION && info != nullptr, CL_INVALID_VALUE);
  const auto [origin, size] = *static_cast<const cl_buffer_region*>(info);
  require(size != 0, CL_INVALID_BUFFER_SIZE);
  require(origin <= parent->size && size <= parent->size - origin, CL_INVALID_VALUE);
  require(origin % kMemoryAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
  buffer->address += origin;
  buffer->size = size;
  return buffer->publish_new();
}

Answer memory_info(cl_mem handle, cl_mem_info name) {
  const Ref<Memory> memory = Memory::find(handle);
  const std::scoped_lock lock(memory->mutex);
  switch (name) {
    case CL_MEM_TYPE: return memory->type;
    case CL_MEM_FLAGS: return memory->flags;
    case CL_MEM_SIZE: return memory->size;
    case CL_MEM_HOST_PTR: return (memory->flags & CL_MEM_USE_HOST_PTR) != 0 ? memory->address : nullptr;
    case CL_MEM_MAP_COUNT: return static_cast<cl_uint>(memory->mappings.size());
    case CL_MEM_REFERENCE_COUNT: return memory->references();
    case CL_MEM_CONTEXT: return memory->context->handle();
    case CL_MEM_ASSOCIATED_MEMOBJECT: return memory->parent ? memory->parent->handle() : nullptr;
    case CL_MEM_OFFSET: return memory->parent ? memory->address - memory->parent->address : 0;
    case CL_MEM_USES_SVM_POINTER: return false;
    case CL_MEM_PROPERTIES: return memory->properties;
    default: throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

Memory::~Memory() {
  hazards::OpenClChecker* checker = the_device().hazards.get();
  if (checker == nullptr) return;
  checker->forget_name(this);
  checker->free(allocation.bytes());
}

cl_mem Memory::publish_new() {
  if (hazards::OpenClChecker* checker = the_device().hazards.get()) {
    if (!parent && (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) == 0) checker->allocate({address, size});
    checker->place(this, {address, size}, is_image() ? std::vector{image} : std::vector<ImageState>());
  }
  return publish();
}

void Memory::allocate(void* host) {
  const bool uses_host = (flags & CL_MEM_USE_HOST_PTR) != 0;
  if (!uses_host) storage = ClearedBlock(size, kMemoryAlignment);
  address = uses_host ? static_cast<std::byte*>(host) : storage.data();
  require(address != nullptr, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  allocation.enter({address, size}, &storage);
}

void Memory::inherit_from(Ref<Memory> buffer) {
  require((flags & kStorage) == 0, CL_INVALID_VALUE);
  for (const cl_mem_flags group : {kKernelAccess, kHostAccess}) {
    const cl_mem_flags own = flags & group;
    const cl_mem_flags limit = buffer->flags & group & ~cl_mem_flags{CL_MEM_READ_WRITE};
    require(own == 0 || limit == 0 || own == limit || own == CL_MEM_HOST_NO_ACCESS, CL_INVALID_VALUE);
    if (own == 0) flags |= buffer->flags & group;
  }
  flags |= buffer->flags & kStorage;
  context = buffer->context;
  address = buffer->address;
  parent = std::move(buffer);
}

void Memory::require_host_access(cl_map_flags access) const {
  cl_mem_flags forbidding = access != 0 ? CL_MEM_HOST_NO_ACCESS : 0;
  if ((access & CL_MAP_READ) != 0) forbidding |= CL_MEM_HOST_WRITE_ONLY;
  if ((access & ~cl_map_flags{CL_MAP_READ}) != 0) forbidding |= CL_MEM_HOST_READ_ONLY;
  require((flags & forbidding) == 0, CL_INVALID_OPERATION);
}

void check_memory_flags(cl_mem_flags flags) {
  require((flags & ~(kKernelAccess | kHostAccess | kStorage)) == 0, CL_INVALID_VALUE);
  require(std::popcount(flags & kKernelAccess) <= 1 && std::popcount(flags & kHostAccess) <= 1, CL_INVALID_VALUE);
  require((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & kStorage) == CL_MEM_USE_HOST_PTR, CL_INVALID_VALUE);
}

Ref<Memory> make_memory(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags, const void* host) {
  Ref<Memory> memory = Memory::make();
  memory->context = Context::find(context);
  memory->properties =
      read_properties(properties, CL_INVALID_PROPERTY, [](auto, auto) { throw Failure{CL_INVALID_PROPERTY}; });
  check_memory_flags(flags);
  memory->flags = flags;
  require((host != nullptr) == ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0), CL_INVALID_HOST_PTR);
  return memory;
}

Ref<Memory> find_memory(const Submission& submission, cl_mem handle) {
  Ref<Memory> memory = Memory::find(handle);
  require(memory->context == submission.context(), CL_INVALID_CONTEXT);
  return memory;
}

Ref<Memory> find_buffer(const Submission& submission, cl_mem handle) {
  Ref<Memory> buffer = find_memory(submission, handle);
  require(!buffer->is_image(), CL_INVALID_MEM_OBJECT);
  return buffer;
}

void add_memory_functions(Table& table) {
  table.clCreateBuffer = kGuarded<create_buffer>;
  table.clCreateBufferWithProperties = kGuarded<create_buffer_with_properties>;
  table.clCreateSubBuffer = kGuarded<create_sub_buffer>;
  table.clGetMemObjectInfo = kGuarded<memory_info>;
  table.clSetMemObjectDestructorCallback = kGuarded<DestructorCallbacks::add<Memory, cl_mem>>;
}

}  // namespace lanewise::opencl
