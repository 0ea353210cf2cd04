// This is how the host passes a dispatch's inputs. Every engine takes this one layout, and generated code reads it
// directly.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ir/limits.h"
#include "ir/type.h"

namespace lanewise {

// Tells a kernel where the memory of one bound resource is.
struct Descriptor {
  std::byte* address = nullptr;
  uint32_t size = 0;  // in bytes
};

// The descriptor of an image or a sampler points to its state, which abi/image_state.h defines.
template <class State>
Descriptor descriptor_of(State& state) {
  return {reinterpret_cast<std::byte*>(&state), sizeof(State)};
}

struct TraceBuffer;

// Holds what a running kernel receives from its dispatch, which is the same for every workgroup.
struct Arguments {
  using Print = void (*)(const Arguments& arguments, uint32_t message, const Bits* operands) noexcept;

  // This points to one array of descriptors for each of the module's resources.
  const Descriptor* const* resources = nullptr;
  Print print = nullptr;
  void* print_context = nullptr;
  std::array<uint32_t, 3> workgroup_count = {1, 1, 1};
  TraceBuffer* trace = nullptr;  // Only a kernel that has `trace` instructions needs this.
  alignas(16) std::array<std::byte, kMaxArgumentBytes> push_constants{};
};

}  // namespace lanewise
