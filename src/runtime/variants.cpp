#include "runtime/variants.h"

#include <cstring>

#include "abi/image_state.h"
#include "analysis/requirements.h"
#include "support/error.h"

namespace lanewise {
namespace {

std::vector<uint32_t> common_state(const Resource& resource, const Descriptor* descriptors) {
  if (resource.kind == Resource::Kind::buffer || resource.count > Variants::kLargestCompared) return {};
  std::vector<uint32_t> words(resource.kind == Resource::Kind::image ? ImageState::kDecidingWords
                                                                     : SamplerState::kDecidingWords);
  const size_t size = std::span(words).size_bytes();
  std::memcpy(words.data(), descriptors->address, size);
  const auto agrees = [&](const Descriptor& other) { return std::memcmp(words.data(), other.address, size) == 0; };
  return std::ranges::all_of(std::span(descriptors, resource.count), agrees) ? words : std::vector<uint32_t>();
}

}  // namespace

KnownStates known_states(const Interface& interface, std::span<const Descriptor* const> resources) {
  KnownStates states;
  if (!interface.has_images()) return states;
  for (size_t i = 0; i < resources.size(); ++i) states.push_back(common_state(interface.resources[i], resources[i]));
  return states;
}

Variants::Variants(Module module, Settings settings, Target target, CodeCache* cache, sanitizer::ShaderContext context)
    : module_(std::move(module)),
      settings_(std::move(settings)),
      target_(std::move(target)),
      context_(std::move(context)) {
  if (module_.interface.has_images()) {
    // What exceeds a limit is refused now, and the variants share this work.
    run_passes(module_, std::array{pass::inline_calls}, target_);
    if (!settings_.sanitizer) run_passes(module_, std::array{pass::promote_variables}, target_);
    if (const auto unmet = unmet_requirement(module_, settings_.capabilities())) fail("{}", *unmet);
    return;
  }
  Module rest{.interface = module_.interface};
  kernels_[{}] = make_users_kernel(std::exchange(module_, std::move(rest)), settings_, target_, context_, {}, cache);
}

const Kernel& Variants::kernel_for(std::span<const Descriptor* const> resources) {
  KnownStates states = known_states(interface(), resources);
  const std::scoped_lock lock(mutex_);
  if (kernels_.size() >= kMost && !kernels_.contains(states)) states.clear();
  std::unique_ptr<Kernel>& kernel = kernels_[states];
  if (!kernel)
    kernel =
        make_users_kernel(module_.clone(), settings_, {target_.subgroup_size, target_.bounds_checks, states}, context_);
  return *kernel;
}

}  // namespace lanewise
