#pragma once

#include <set>

#include "abi/image_state.h"
#include "driver/opencl/commands/queue.h"
#include "support/cleared_block.h"

namespace lanewise::opencl {

using Triple = std::array<size_t, 3>;

// A buffer or an image. Device memory is host memory, so a mapping is only an address.
struct Memory : Object<Memory, cl_mem, CL_INVALID_MEM_OBJECT> {
  Ref<Context> context;
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  cl_mem_flags flags = 0;
  std::vector<cl_mem_properties> properties;
  Ref<Memory> parent;  // of a sub-buffer, or of an image that views a buffer
  ClearedBlock storage;
  std::byte* address = nullptr;
  size_t size = 0;

  cl_image_format format{};
  ImageState image;

  std::mutex mutex;
  std::multiset<const void*> mappings;
  DestructorCallbacks at_destruction;

  bool is_image() const { return type != CL_MEM_OBJECT_BUFFER; }
  void allocate();
  // Takes the flags that were not given from the parent. Fails if they allow more than its own do.
  void inherit_from(Ref<Memory> buffer);
  void require_host_access(cl_map_flags access) const;
};

void check_memory_flags(cl_mem_flags flags);
// It has no size or address yet.
Ref<Memory> make_memory(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags, const void* host);

// One of the submission's context.
Ref<Memory> find_memory(const Submission& submission, cl_mem handle);
Ref<Memory> find_buffer(const Submission& submission, cl_mem handle);

}  // namespace lanewise::opencl
