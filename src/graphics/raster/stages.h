// Makes the two stages of a graphics pipeline into compute shaders, which any engine can run.
#pragma once

#include "graphics/raster/records.h"
#include "ir/module.h"

namespace lanewise::raster {

// Inlines the shader into one function, in SSA form. The other functions here take only modules prepared in this way.
void prepare_shader(Module& shader);
Module empty_fragment_shader();
Linkage link(const Interface& vertex, const Interface& fragment);

// Each workgroup of the kernel fetches, shades and projects one group of vertices.
Module vertex_kernel(Module shader, const VertexInputs& attributes, const Linkage& linkage);

// Returns whether the shader can observe its subgroup. If it cannot, its kernel's subgroups may have any size.
bool sees_subgroups(const Module& shader);

struct FragmentShader {
  Module module;
  bool tests_early = false;
  bool reads_attachments = false;  // it may see the depth and stencil that it is about to change
};

// Each workgroup of the kernel is one subgroup of `lanes` lanes, and draws the part of one primitive that is in one
// tile.
Module fragment_kernel(const FragmentShader& shader, const FragmentState& state, const Linkage& linkage,
                       uint32_t lanes);

}  // namespace lanewise::raster
