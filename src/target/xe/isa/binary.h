// A compiled kernel, and what it expects of whoever launches it. docs/intel.md has the calling convention.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "target/xe/isa/gpu.h"

namespace lanewise::xe {

// A piece of memory that the host provides. For an array of resources, it is the array's table of Descriptors.
struct HostBuffer {
  enum class Kind : uint8_t { resource, push_constants, constants };
  Kind kind = Kind::resource;
  uint32_t resource = 0;

  auto operator<=>(const HostBuffer&) const = default;
};

// A dword of the cross-thread data. The high word of an address follows the low one.
struct PayloadWord {
  enum class Kind : uint8_t { workgroup_count, push_constant, address_low, address_high, size };
  Kind kind = Kind::push_constant;
  // An axis, or a byte offset into the push constants. The three axes always come together, in order.
  uint32_t index = 0;
  HostBuffer buffer;  // the buffer whose address or size this is

  auto operator<=>(const PayloadWord&) const = default;
};

// A workgroup lies along x. At launch, r0 is the thread's header. The local ids on x follow as
// words, in one register or in two. On Tiger Lake the cross-thread data comes next. On DG2 the kernel loads that data
// itself, in whole registers, and may read past its end up to a power of two.
struct Binary {
  std::string name;
  Gpu gpu;
  std::vector<std::byte> code;
  std::vector<std::byte> constants;

  std::vector<std::string> resource_names;
  std::vector<HostBuffer> surfaces;  // the binding table
  std::vector<PayloadWord> payload;
  uint32_t invocations = 1;
  bool has_barrier = false;

  uint32_t registers = 0;
  uint32_t shared_bytes = 0;
  uint32_t scratch_bytes = 0;  // for each thread: 0, or a power of two from 1 KiB to 2 MiB
  uint32_t spills = 0;
  uint32_t fills = 0;
};

}  // namespace lanewise::xe
