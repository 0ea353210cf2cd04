// What a tool can tell of a shader that has been through lower_ports.
#pragma once

#include "ir/module.h"

namespace lanewise {

// The stage that it was, or nothing if it was never a vertex or a fragment shader.
std::optional<Stage> stage_before_ports(const Module& module);

// The pixel that an invocation of a fragment shader shades.
std::array<uint32_t, 2> pixel_of(const std::array<uint32_t, 3>& workgroup, uint32_t local_index);

// The private variable in which lower_quads keeps whether a fragment is a helper.
uint32_t helper_variable_of(const Module& module);

}  // namespace lanewise
