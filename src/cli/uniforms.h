#pragma once

#include "cli/array.h"
#include "cli/commands.h"

namespace lanewise::cli {

// Zeros, but for the members that have initial values.
Array initial_uniforms(const BindingInfo& block);

// A member, or an element of one: `light.colour`, `colour` or `weights[2]`.
const BlockMember* find_uniform(const BindingInfo& block, std::string_view name);
void set_uniform(Array& bytes, const BlockMember& member, const Assignment& assignment);

}  // namespace lanewise::cli
