// Compiles the shaders of a graphics pipeline into the kernels that the rasteriser runs.
#pragma once

#include "graphics/raster/draw.h"
#include "graphics/raster/stages.h"
#include "ir/shader.h"
#include "runtime/variants.h"

namespace lanewise {

// Holds the linked stages of a pipeline. The fragment kernel includes the tests and the blending, so there is one for
// each state that the pipeline is drawn with, made on first use.
class GraphicsProgram {
 public:
  // Pairs a stage's shader with what the tools need to know about it.
  struct StageSource {
    Shader shader;
    ShaderContext context;
  };

  // The stages may be in any order. There must be a vertex shader, but there need not be a fragment shader.
  GraphicsProgram(std::vector<StageSource> stages, const raster::VertexInputs& inputs, Settings settings, Target target,
                  CodeCache* cache = nullptr);

  const raster::Linkage& linkage() const { return linkage_; }
  // Returns the variants of the vertex kernel. Their kernel_for() takes only the shader's own resources, without the
  // buffers that the rasteriser adds (see raster::DrawBuffer).
  Variants& vertex_kernels() { return *vertex_; }
  std::shared_ptr<Variants> fragment_kernels(const raster::FragmentState& state, raster::PrimitiveSize size);

 private:
  Settings settings_;
  Target target_;
  raster::Linkage linkage_;
  std::unique_ptr<Variants> vertex_;
  raster::FragmentShader fragment_;
  ShaderContext fragment_context_;
  bool has_fixed_lanes_ = false;  // the fragment kernel's subgroups must have the size that the device reports
  VariantCache<std::pair<uint32_t, raster::FragmentState>, Variants> by_lanes_and_state_;
};

}  // namespace lanewise
