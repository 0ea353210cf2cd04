#include "tools/sanitizer/races/memory_model.h"

namespace lanewise::sanitizer {
namespace {

bool is_atomic_access(const Instruction& it) { return has(it.op, Property::atomic) && has(it.op, Property::access); }
bool is_ordered_atomic(const Instruction& it) {
  return is_atomic_access(it) && it.attributes.ordering != Ordering::relaxed;
}
bool is_barrier(const Instruction& it) { return it.op == Op::barrier && it.attributes.scope != Scope::invocation; }

Scope widest(const Fence::ByStorage& scopes) { return std::ranges::max(scopes); }

}  // namespace

void Fence::widen(const Fence& other) {
  for (size_t storage = 0; storage < kStorageClasses; ++storage) {
    releases[storage] = std::max(releases[storage], other.releases[storage]);
    acquires[storage] = std::max(acquires[storage], other.acquires[storage]);
  }
  available = std::max(available, other.available);
  visible = std::max(visible, other.visible);
}

MemoryModel::MemoryModel(const Module& module)
    : function_(module.entry()),
      is_vulkan_(module.debug.has_vulkan_memory_model),
      is_kernel_(module.interface.stage == Stage::kernel),
      has_atomics_(std::ranges::any_of(function_, is_atomic_access)) {
  // A shader that gives an atomic an ordering could have asked for an acquire, so it gets none for free.
  traits_.has_implicit_acquires = !is_vulkan_ && has_atomics_ && std::ranges::none_of(function_, is_ordered_atomic);
  traits_.releases_atomics = !is_vulkan_;
  traits_.warns_of_equal_stores = is_vulkan_;
  for (const Instruction& it : function_) {
    if (!has(it.op, Property::atomic)) continue;
    fences_[it.position] = read_fence(it);
    if (!is_barrier(it)) continue;
    if (!is_vulkan_) fold_fences_into(it);
    const Fence& fence = fence_of(it);
    const bool is_whole = std::min(fence.available, fence.visible) >= it.attributes.scope;
    for (size_t storage = 0; storage < kStorageClasses; ++storage) {
      is_ordered_by_barriers_[storage] &=
          is_whole && std::min(fence.releases[storage], fence.acquires[storage]) >= it.attributes.scope;
    }
  }
  find_traits();
}

Fence MemoryModel::read_fence(const Instruction& it) const {
  const Attributes& attributes = it.attributes;
  const Semantics& semantics = attributes.semantics;
  const Ordering ordering = attributes.ordering;
  const bool is_access = has(it.op, Property::access);
  const bool releases = ordering >= Ordering::release && (!is_access || has(it.op, Property::writes));
  const bool acquires =
      ordering != Ordering::relaxed && ordering != Ordering::release && (!is_access || has(it.op, Property::reads));
  Scope scope = semantics.memory_scope.value_or(attributes.scope);
  Fence fence{.available = semantics.makes_available ? scope : Scope::invocation,
              .visible = semantics.makes_visible ? scope : Scope::invocation};
  // OpenCL 1.2's mem_fence has the workgroup's scope, but commits a volatile access to memory, where all can see it.
  if (is_kernel_ && traits_.has_implicit_acquires && it.op == Op::fence && scope == Scope::workgroup)
    scope = Scope::device;
  for (size_t storage = 0; storage < kStorageClasses; ++storage) {
    const bool is_named = ((semantics.storage >> storage) & 1) != 0;
    if (is_named && releases) fence.releases[storage] = scope;
    if (is_named && acquires) fence.acquires[storage] = scope;
  }
  if (is_access && has(it.op, Property::reads) && traits_.has_implicit_acquires) {
    fence.acquires.fill(scope);
    fence.visible = Scope::invocation;
  }
  // In the older models, a fence before a barrier is enough, and no fence is needed after it.
  if (is_barrier(it) && !is_vulkan_) {
    for (Scope& acquired : fence.acquires) acquired = std::max(acquired, attributes.scope);
    fence.visible = std::max(fence.visible, attributes.scope);
  }
  return fence;
}

// In the older models, `memoryBarrierBuffer(); barrier();` is how a barrier names more memory or a wider scope.
void MemoryModel::fold_fences_into(const Instruction& barrier) {
  for (Position at = barrier.position - 1; function_[at].parent == barrier.parent; --at) {
    const Instruction& it = function_[at];
    if (it.op == Op::fence) {
      fences_[barrier.position].widen(std::exchange(fences_[at], {}));
    } else if (!it.is_speculatable()) {
      return;
    }
  }
}

bool MemoryModel::is_covered_by_barriers(const Fence& fence) const {
  for (size_t storage = 0; storage < kStorageClasses; ++storage) {
    const bool is_named = std::max(fence.releases[storage], fence.acquires[storage]) != Scope::invocation;
    if (is_named && !is_ordered_by_barriers_[storage]) return false;
  }
  return true;
}

bool MemoryModel::is_needed(const Instruction& instruction) const {
  const Fence& fence = fence_of(instruction);
  return (fence.releases_any() || fence.acquires_any()) && (has_atomics_ || !is_covered_by_barriers(fence));
}

Scope MemoryModel::scope_of(const Instruction& access) const {
  if (has(access.op, Property::atomic)) return access.attributes.scope;
  if (is_vulkan_) return access.attributes.semantics.coherence;
  return access.attributes.is_volatile ? Scope::device : Scope::workgroup;
}

void MemoryModel::find_traits() {
  bool may_skip_visibility = false;
  for (const auto& [position, fence] : fences_) {
    const Instruction& it = function_[position];
    if (is_barrier(it)) {
      traits_.synchronizes |= has_atomics_ && widest(fence.releases) > it.attributes.scope;
    } else if (!has(it.op, Property::access) && is_needed(it)) {
      traits_.synchronizes |= has_atomics_;
      traits_.orders_single_invocations = true;
    }
    traits_.synchronizes |= is_ordered_atomic(it);
    may_skip_visibility |= fence.available < widest(fence.releases) || fence.visible < widest(fence.acquires);
  }
  traits_.orders_single_invocations |= traits_.synchronizes;
  traits_.has_implicit_acquires &= traits_.synchronizes;
  traits_.needs_visibility = may_skip_visibility && (is_vulkan_ || traits_.synchronizes);
}

}  // namespace lanewise::sanitizer
