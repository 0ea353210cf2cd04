// Makes the two stages of a graphics pipeline into compute shaders, which any engine can run.
#pragma once

#include "ir/module.h"
#include "raster/records.h"

namespace lanewise::raster {

// Leaves one function, in SSA. The rest of this file takes only such modules.
void prepare_shader(Module& shader);
Module empty_fragment_shader();
Linkage link(const Interface& vertex, const Interface& fragment);

// A workgroup fetches, shades and projects a group of vertices.
Module vertex_kernel(Module shader, const VertexInputs& attributes, const Linkage& linkage);

// If not, a kernel's subgroups may have any size.
bool sees_subgroups(const Module& shader);

struct FragmentShader {
  Module module;
  bool tests_early = false;
  bool reads_attachments = false;  // it may see the depth and stencil that it is about to change
};

// A workgroup is one subgroup of `lanes`. It draws the part of one primitive that is in one tile.
Module fragment_kernel(const FragmentShader& shader, const FragmentState& state, const Linkage& linkage,
                       uint32_t lanes);

}  // namespace lanewise::raster
