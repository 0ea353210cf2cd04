// Compiles a shader for the formats and samplers that are bound to it.
#pragma once

#include "engine/shader_context.h"
#include "runtime/settings.h"
#include "runtime/variant_cache.h"

namespace lanewise {

// Returns, for each resource, the words of its image's or sampler's state that code can be specialised on. An entry is
// empty for a buffer, and for an array whose elements differ in those words or that is longer than
// Variants::kLargestCompared. The whole result is empty if the shader has no images.
KnownStates known_states(const Interface& interface, std::span<const Descriptor* const> resources);

// Holds a shader's kernels. A shader without images has a single kernel, which is made at once. Otherwise there is one
// for each combination of formats and samplers, made on first use. Once there are kMost kernels, any new combination
// gets a slower kernel that handles them all.
class Variants {
 public:
  static constexpr size_t kMost = 8;
  // A kernel is not specialised on an array of more images or samplers than this, as comparing their descriptors at
  // every dispatch would cost too much.
  static constexpr uint32_t kLargestCompared = 64;

  // The cache is used only during this call.
  Variants(Module module, Settings settings, Target target, CodeCache* cache = nullptr, ShaderContext context = {});

  const Interface& interface() const { return module_.interface; }
  uint32_t subgroup_size() const { return target_.subgroup_size; }
  // If `resources` is empty, this returns the kernel that handles any combination.
  std::shared_ptr<const Kernel> kernel_for(std::span<const Descriptor* const> resources);

 private:
  Module module_;
  Settings settings_;
  Target target_;
  ShaderContext context_;
  std::shared_ptr<const Kernel> only_kernel_;  // null if the shader has images
  VariantCache<KnownStates, const Kernel> kernels_;
};

}  // namespace lanewise
