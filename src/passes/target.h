#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "ir/instruction.h"
#include "ir/limits.h"

namespace lanewise {

// Says what happens to an access outside its buffer or variable.
enum class BoundsChecks : uint8_t {
  none,      // undefined behaviour
  silent,    // a read gives 0 and a write is dropped
  reported,  // like silent, and a finding is reported
};

// For each resource, this holds the leading words of the ImageState or SamplerState that all its descriptors share (see
// kDecidingWords in abi/image_state.h). A resource's list is empty if those words are not known.
using KnownStates = std::vector<std::vector<uint32_t>>;

// Limits how many instructions an unrolled loop may have.
struct UnrollingBudgets {
  uint32_t wanted = 1024;    // if the shader asks for unrolling
  uint32_t indexing = 1024;  // if unrolling may take a private array out of memory
};

// Describes what a module is compiled for.
struct Target {
  uint32_t subgroup_size = kDefaultSubgroupSize;
  BoundsChecks bounds_checks = BoundsChecks::none;
  KnownStates known_states;
  bool has_calls = false;                  // the back end can call pure functions
  uint32_t piece_size = kMaxSubgroupSize;  // Small workgroups are merged until they have up to this many invocations.
                                           // The CPU raises it to fill one vector, and a
  // driver that knows of many workgroups can ask for more.
  uint32_t merged_invocations = 1;
  UnrollingBudgets unrolling;
  bool needs_aligned_words = false;
  bool has_flat_addresses = false;  // a pointer can reach private memory, and tells which space it is in
  // Returns whether the target can do this atomic_update natively. If the function is empty, it can do them all.
  std::function<bool(const Attributes& attributes, Type type)> has_atomic;
  std::vector<Op> dot_products;  // the target has an instruction for each of these, such as Op::sdot4
  // If this is set, check_bounds requires a kernel's pointer that it cannot trace to one object to point into some
  // buffer or variable of that kernel. The sanitizer clears it, because it knows every allocation and checks such
  // pointers itself.
  bool checks_untraced_pointers = true;
  // If this is set, check_bounds requires each device address to point into one of the shader's buffers.
  bool checks_device_addresses = false;
};

}  // namespace lanewise
