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

GraphicsProgram::GraphicsProgram(Stage vertex, Stage fragment, const raster::VertexInputs& inputs, Settings settings,
                                 Target target, CodeCache* cache)
    : settings_(std::move(settings)),
      target_(std::move(target)),
      linkage_(raster::link(vertex.shader.module.interface, fragment.shader.module.interface)),
      fragment_{std::move(fragment.shader.module), fragment.shader.reflection.tests_early,
                reads_attachments(fragment.shader.reflection)},
      context_(std::move(fragment.context)) {
  raster::prepare_shader(vertex.shader.module);
  raster::prepare_shader(fragment_.module);
  if (const auto unmet = unmet_requirement(fragment_.module, settings_.capabilities())) fail("{}", *unmet);
  vertex.context.is_drawn = true;
  context_.is_drawn = true;
  vertex_ = std::make_unique<Variants>(raster::vertex_kernel(vertex.shader.module, inputs, linkage_), settings_,
                                       target_, cache, std::move(vertex.context));
  has_fixed_lanes_ = settings_.engine->info().native_lanes == 0 || raster::sees_subgroups(fragment_.module);
}

std::shared_ptr<Variants> GraphicsProgram::fragment_kernels(const raster::FragmentState& state,
                                                            raster::PrimitiveSize size) {
  const uint32_t best_lanes = settings_.engine->info().native_lanes * (size == raster::PrimitiveSize::large ? 2 : 1);
  const uint32_t lanes = has_fixed_lanes_ ? target_.subgroup_size : best_lanes;
  return by_lanes_and_state_.find_or_make({lanes, state}, [&] {
    return std::make_shared<Variants>(raster::fragment_kernel(fragment_, state, linkage_, lanes), settings_,
                                      Target{lanes, target_.bounds_checks}, nullptr, context_);
  });
}

}  // namespace lanewise
