// Puts the three memory models that shaders use into one form: Vulkan's, GLSL's older one, and OpenCL's.
// ../../README.md gives the rules.
#pragma once

#include <map>

#include "ir/module.h"

namespace lanewise::sanitizer {

// Says what a fence, a barrier or an atomic orders. Scope::invocation stands for nothing at all.
struct Fence {
  using ByStorage = std::array<Scope, kStorageClasses>;

  bool releases_any() const { return releases != ByStorage{}; }
  bool acquires_any() const { return acquires != ByStorage{}; }
  // Makes this order all that the other one does, too.
  void widen(const Fence& other);

  ByStorage releases{};
  ByStorage acquires{};
  // What is released is made available, and what is acquired is made visible, in at most these scopes.
  Scope available = Scope::invocation;
  Scope visible = Scope::invocation;
};

// Says which parts of the memory model a shader uses. The race detector is quicker without them.
struct ModelTraits {
  bool synchronizes = false;  // An atomic may carry a release to an acquire.
  // Something may order some invocations of a subgroup and not the others.
  bool orders_single_invocations = false;
  // Something orders accesses without making writes available or visible, and some accesses need that done for them.
  bool needs_visibility = false;
  // Each atomic read acquires, and each barrier passes that on, but only for the benefit of coherent accesses.
  bool has_implicit_acquires = false;
  // An atomic that passes on an earlier fence's release counts as coming before that release.
  bool releases_atomics = false;
  // The Vulkan memory model says outright that two stores race even if their values are equal. No GPU minds.
  bool warns_of_equal_stores = false;
};

// Works out what the instructions of one shader promise.
class MemoryModel {
 public:
  explicit MemoryModel(const Module& module);

  const ModelTraits& traits() const { return traits_; }
  // The instruction must be a fence, a barrier or an atomic.
  const Fence& fence_of(const Instruction& instruction) const { return fences_.at(instruction.position); }
  // Says whether a fence can make a difference of its own.
  bool is_needed(const Instruction& fence) const;
  // Returns an atomic's scope, or the scope in which a plain access is coherent.
  Scope scope_of(const Instruction& access) const;

 private:
  Fence read_fence(const Instruction& instruction) const;
  void fold_fences_into(const Instruction& barrier);
  bool is_covered_by_barriers(const Fence& fence) const;
  void find_traits();

  const Function& function_;
  bool is_vulkan_;
  bool is_kernel_;
  bool has_atomics_;
  ModelTraits traits_;
  std::map<Position, Fence> fences_;
  // These storage classes are ordered by every barrier, for all the invocations that it waits for.
  std::array<bool, kStorageClasses> is_ordered_by_barriers_{true, true, true};
};

}  // namespace lanewise::sanitizer
