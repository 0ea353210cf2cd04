#pragma once

#include "graphics/raster/draw.h"
#include "graphics/raster/stages.h"
#include "ir/shader.h"
#include "runtime/variants.h"

namespace lanewise {

// A vertex and a fragment shader, linked. The fragment stage has kernels for each state that it is drawn with, made on
// first use.
class GraphicsProgram {
 public:
  struct Stage {
    Shader shader;
    ShaderContext context;
  };

  GraphicsProgram(Stage vertex, Stage fragment, const raster::VertexInputs& inputs, Settings settings, Target target,
                  CodeCache* cache = nullptr);

  const raster::Linkage& linkage() const { return linkage_; }
  // Only the shader's own resources choose among these.
  Variants& vertex_kernels() { return *vertex_; }
  std::shared_ptr<Variants> fragment_kernels(const raster::FragmentState& state, raster::PrimitiveSize size);

 private:
  Settings settings_;
  Target target_;
  bool has_fixed_lanes_ = false;
  raster::Linkage linkage_;
  std::unique_ptr<Variants> vertex_;
  raster::FragmentShader fragment_;
  ShaderContext context_;
  VariantCache<std::pair<uint32_t, raster::FragmentState>, Variants> by_lanes_and_state_;
};

}  // namespace lanewise
