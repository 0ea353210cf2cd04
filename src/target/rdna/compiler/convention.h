// Where a kernel finds its arguments. docs/amd.md has the whole calling convention.
#pragma once

#include <array>
#include <cstdint>

namespace lanewise::rdna {

// The arguments start with the number of workgroups on each axis. An entry for each resource follows, and then come
// the push constants.
inline constexpr uint32_t kFirstResourceOffset = 16;
inline constexpr uint32_t kResourceBytes = 16;

constexpr uint32_t resource_offset(uint32_t resource) { return kFirstResourceOffset + (resource * kResourceBytes); }

// The entry for a single buffer is the hardware's descriptor of a raw byte buffer. The entry for an array of buffers
// starts with the address of its table of Descriptors.
struct BufferDescriptor {
  uint64_t address = 0;
  uint32_t size = 0;
  // This is the descriptor's last dword. It asks for no swizzling of x, y, z and w, the 32-bit float format, and a
  // bounds check that compares only the byte offset with `size`.
  uint32_t configuration = 0x31016fac;
};
static_assert(sizeof(BufferDescriptor) == kResourceBytes);

}  // namespace lanewise::rdna
