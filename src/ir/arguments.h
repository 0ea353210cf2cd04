// How the host passes a dispatch's inputs. Every engine takes this one layout, and generated code reads it directly.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ir/limits.h"
#include "ir/type.h"

namespace lanewise {

struct Descriptor {
  std::byte* address = nullptr;
  uint32_t size = 0;
};

// Of an image or a sampler: see format/state.h.
template <class State>
Descriptor descriptor_of(State& state) {
  return {reinterpret_cast<std::byte*>(&state), sizeof(State)};
}

struct Arguments {
  using Print = void (*)(const Arguments& arguments, uint32_t message, const Bits* operands) noexcept;

  // For each of the module's resources, its array of descriptors.
  const Descriptor* const* resources = nullptr;
  Print print = nullptr;
  void* print_context = nullptr;
  std::array<uint32_t, 3> workgroup_count = {1, 1, 1};
  alignas(16) std::array<std::byte, kMaxArgumentBytes> push_constants{};
};

}  // namespace lanewise
