// Defines the memory object, which is either a buffer or an image.
#pragma once

#include <map>

#include "abi/image_state.h"
#include "driver/opencl/commands/queue.h"
#include "runtime/allocations.h"
#include "support/cleared_block.h"

namespace lanewise::opencl {

using Triple = std::array<size_t, 3>;

// Device memory is ordinary memory of the host, so mapping an object only returns its address.
struct Memory : Object<Memory, cl_mem, CL_INVALID_MEM_OBJECT> {
  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  Ref<Context> context;
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  cl_mem_flags flags = 0;
  std::vector<cl_mem_properties> properties;
  Ref<Memory> parent;  // A sub-buffer or a buffer image is part of this buffer.
  ClearedBlock storage;
  std::byte* address = nullptr;
  size_t size = 0;

  cl_image_format format{};
  ImageState image;

  std::mutex mutex;
  std::multimap<const void*, MapCommand> mappings;
  DestructorCallbacks at_destruction;
  // This comes last so that it is destroyed before the callbacks run, since they may free the host's memory.
  Allocation allocation{handle()};

  bool is_image() const { return type != CL_MEM_OBJECT_BUFFER; }
  // Gives the object `size` bytes: new ones, or the host's if its flags ask for that.
  void allocate(void* host);
  // Makes this a part of the buffer, and takes from it any flags that were not given. It fails if the given flags allow
  // more than the buffer's do.
  void inherit_from(Ref<Memory> buffer);
  // Hands the finished object to the program.
  cl_mem publish_new();
  void require_host_access(cl_map_flags access) const;
};

void check_memory_flags(cl_mem_flags flags);
// Checks the arguments that buffers and images share, and returns an object that has no size or address yet.
Ref<Memory> make_memory(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags, const void* host);

// These look up a handle, and fail unless its object belongs to the submission's context.
Ref<Memory> find_memory(const Submission& submission, cl_mem handle);
Ref<Memory> find_buffer(const Submission& submission, cl_mem handle);

}  // namespace lanewise::opencl
