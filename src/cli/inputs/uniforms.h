// Sets the members of uniform buffers from the command line's --uniform options.
#pragma once

#include "cli/commands.h"
#include "cli/data/array.h"

namespace lanewise::cli {

// Returns a block's default contents, which are zeros except where a member has an initial value.
Array initial_uniforms(const BindingInfo& block);

// Identifies one member of a uniform block that a name on the command line matched.
struct Uniform {
  const BindingInfo* block;
  const BlockMember* member;
};

// Finds the members that a name refers to. It may name a member or one of its elements, as `light.colour`, `colour` and
// `weights[2]` do.
std::vector<Uniform> find_uniforms(std::span<const BindingInfo> blocks, std::string_view name);
void set_uniform(Array& bytes, const BlockMember& member, const Assignment& assignment);

}  // namespace lanewise::cli
