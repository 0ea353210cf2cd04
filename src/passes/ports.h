// These let a tool recover facts about a shader that lower_ports has turned into a compute shader.
#pragma once

#include "ir/module.h"

namespace lanewise {

// Returns the shader's original stage, or nothing if it was never a vertex or a fragment shader.
std::optional<Stage> stage_before_ports(const Module& module);

// Returns the pixel that an invocation of a fragment shader shades.
std::array<uint32_t, 2> pixel_of(const std::array<uint32_t, 3>& workgroup, uint32_t local_index);

// Returns the private variable in which lower_quads records whether a fragment is a helper.
uint32_t helper_variable_of(const Module& module);

}  // namespace lanewise
