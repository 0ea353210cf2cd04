#pragma once

#include <map>
#include <mutex>

#include "runtime/settings.h"
#include "tools/sanitizer/sanitizer.h"

namespace lanewise {

KnownStates known_states(const Interface& interface, std::span<const Descriptor* const> resources);

// A shader's kernels. One without images has a single kernel, made at once. Otherwise there is one for each combination
// of formats and samplers, made on first use; beyond a few, a kernel that handles any serves the rest.
class Variants {
 public:
  static constexpr size_t kMost = 8;
  // A kernel is not specialised on a larger array, as comparing its descriptors at every dispatch would cost too much.
  static constexpr uint32_t kLargestCompared = 64;

  // The cache is used only during this call.
  Variants(Module module, Settings settings, Target target, CodeCache* cache = nullptr,
           sanitizer::ShaderContext context = {});

  const Interface& interface() const { return module_.interface; }
  uint32_t subgroup_size() const { return target_.subgroup_size; }
  // With no descriptors, the kernel that handles any.
  const Kernel& kernel_for(std::span<const Descriptor* const> resources);

 private:
  Module module_;
  Settings settings_;
  Target target_;
  sanitizer::ShaderContext context_;
  std::mutex mutex_;
  std::map<KnownStates, std::unique_ptr<Kernel>> kernels_;
};

}  // namespace lanewise
