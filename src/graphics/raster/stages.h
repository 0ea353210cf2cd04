// Links the stages of a graphics pipeline, and makes each into a compute kernel that any engine can run. The
// shaders must already be inlined into one function, in SSA form.
#pragma once

#include "graphics/raster/records.h"
#include "ir/module.h"

namespace lanewise::raster {

// Returns the shader that stands in when a pipeline has no fragment shader.
Module empty_fragment_shader();
// Decides which outputs of the last stage before the rasteriser are kept, and in which slots.
Linkage link(const Interface& vertex, const Interface& fragment);

// Each workgroup of the kernel fetches, shades and projects one group of vertices.
Module vertex_kernel(const Module& shader, const VertexInputs& attributes, const Linkage& linkage);

// Returns whether the shader can observe its subgroup. If it cannot, its kernel's subgroups may have any size.
bool sees_subgroups(const Module& shader);

// Holds a fragment shader, with the facts about it that its IR does not show.
struct FragmentShader {
  Module module;
  bool tests_early = false;        // it asks for the depth and stencil tests to come before it
  bool reads_attachments = false;  // it may see the depth and stencil that it is about to change
};

// Each workgroup of the kernel is one subgroup of `lanes` lanes, and draws the part of one primitive that is in one
// tile.
Module fragment_kernel(const FragmentShader& shader, const FragmentState& state, const Linkage& linkage,
                       uint32_t lanes);

}  // namespace lanewise::raster
