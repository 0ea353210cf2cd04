#include "api/graphics_program.h"

#include "analysis/requirements.h"
#include "support/error.h"

namespace lanewise {
namespace {

// Four by four: a larger block wastes too many lanes on small triangles.
constexpr uint32_t kBestLanes = 16;

}  // namespace

GraphicsProgram::GraphicsProgram(Stage vertex, Stage fragment, const raster::VertexInputs& inputs, Settings settings,
                                 Target target, CodeCache* cache)
    : settings_(std::move(settings)),
      target_(std::move(target)),
      linkage_(raster::link(vertex.shader.module.interface, fragment.shader.module.interface)),
      fragment_{std::move(fragment.shader.module), fragment.shader.reflection.tests_early},
      circumstances_(std::move(fragment.circumstances)) {
  raster::prepare_shader(vertex.shader.module);
  raster::prepare_shader(fragment_.module);
  if (const auto unmet = unmet_requirement(fragment_.module, settings_.capabilities())) fail("{}", *unmet);
  vertex.circumstances.graphics_stage = lanewise::Stage::vertex;
  circumstances_.graphics_stage = lanewise::Stage::fragment;
  vertex_ = std::make_unique<Variants>(raster::vertex_kernel(std::move(vertex.shader.module), inputs, linkage_),
                                       settings_, target_, cache, std::move(vertex.circumstances));
  if (!chip_of(settings_.engine) && !raster::sees_subgroups(fragment_.module)) target_.subgroup_size = kBestLanes;
}

Variants& GraphicsProgram::fragment_kernels(const raster::FragmentState& state) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(specialized_, state, &Specialized::state);
  if (found != specialized_.end()) return *found->variants;
  Module kernel = raster::fragment_kernel(fragment_, state, linkage_, target_.subgroup_size);
  specialized_.push_back(
      {state, std::make_unique<Variants>(std::move(kernel), settings_, target_, nullptr, circumstances_)});
  return *specialized_.back().variants;
}

}  // namespace lanewise
