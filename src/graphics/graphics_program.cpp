#include "graphics/graphics_program.h"

#include "analysis/requirements.h"
#include "support/error.h"

namespace lanewise {
namespace {

bool reads_attachments(const Reflection& shader) {
  return std::ranges::any_of(shader.bindings,
                             [](const BindingInfo& each) { return each.image && each.image->is_attachment; });
}

}  // namespace

GraphicsProgram::GraphicsProgram(std::vector<StageSource> stages, const raster::VertexInputs& inputs, Settings settings,
                                 Target target, CodeCache* cache)
    : settings_(std::move(settings)), target_(std::move(target)) {
  StageSource no_fragment_shader{{raster::empty_fragment_shader()}, {.is_drawn = true}};
  PerStage<StageSource*> sources{};
  sources[Stage::fragment] = &no_fragment_shader;
  for (StageSource& source : stages) {
    Module& module = source.shader.module;
    // With the sanitizer, the variables are left in memory, where it can check them.
    run_passes(module, {settings_.sanitizer ? PipelineStep(pass::inline_calls) : kInlining, pass::remove_dead_code},
               {});
    // Some kernels are made only when they first draw, which would be too late to refuse the pipeline.
    if (const auto unmet = unmet_requirement(module, settings_.capabilities())) fail("{}", *unmet);
    source.context.is_drawn = true;
    sources[module.interface.stage] = &source;
  }
  if (sources[Stage::vertex] == nullptr) fail("a graphics pipeline has no vertex shader");

  auto& [vertex, vertex_context] = *sources[Stage::vertex];
  auto& [fragment, fragment_context] = *sources[Stage::fragment];
  linkage_ = raster::link(vertex.module.interface, fragment.module.interface);
  vertex_ = std::make_unique<Variants>(raster::vertex_kernel(vertex.module, inputs, linkage_), settings_, target_,
                                       cache, std::move(vertex_context));
  fragment_ = {std::move(fragment.module), fragment.reflection.tests_early, reads_attachments(fragment.reflection)};
  fragment_context_ = std::move(fragment_context);
  has_fixed_lanes_ = settings_.engine->info().native_lanes == 0 || raster::sees_subgroups(fragment_.module);
}

std::shared_ptr<Variants> GraphicsProgram::fragment_kernels(const raster::FragmentState& state,
                                                            raster::PrimitiveSize size) {
  const uint32_t best_lanes = settings_.engine->info().native_lanes * (size == raster::PrimitiveSize::large ? 2 : 1);
  const uint32_t lanes = has_fixed_lanes_ ? target_.subgroup_size : best_lanes;
  return by_lanes_and_state_.find_or_make({lanes, state}, [&] {
    return std::make_shared<Variants>(raster::fragment_kernel(fragment_, state, linkage_, lanes), settings_,
                                      Target{lanes, target_.bounds_checks}, nullptr, fragment_context_);
  });
}

}  // namespace lanewise
