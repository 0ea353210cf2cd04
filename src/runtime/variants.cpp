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

Variants::Variants(Module module, Settings settings, Target target, CodeCache* cache, ShaderContext context)
    : module_(std::move(module)),
      settings_(std::move(settings)),
      target_(std::move(target)),
      context_(std::move(context)) {
  if (module_.interface.has_images()) {
    // Calls are inlined here, so that a shader that exceeds a limit is refused at once, and so that no variant has to
    // inline them again. With the sanitizer, the variables are left in memory, where it can check them.
    run_passes(module_, {settings_.sanitizer ? PipelineStep(pass::inline_calls) : kInlining}, target_);
    if (const auto unmet = unmet_requirement(module_, settings_.capabilities())) fail("{}", *unmet);
    return;
  }
  Module rest{.interface = module_.interface};
  only_kernel_ = make_kernel(std::exchange(module_, std::move(rest)), settings_,
                             {.target = target_, .context = &context_, .cache = cache});
}

std::shared_ptr<const Kernel> Variants::kernel_for(std::span<const Descriptor* const> resources) {
  if (only_kernel_) return only_kernel_;
  KnownStates states = known_states(interface(), resources);
  if (!kernels_.has_room_for(states, kMost)) states.clear();
  return kernels_.find_or_make(states, [&] {
    Target target = target_;
    target.known_states = states;
    return make_kernel(module_.clone(), settings_, {.target = target, .context = &context_});
  });
}

}  // namespace lanewise
