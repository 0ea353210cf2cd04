#pragma once

#include "cli/commands.h"
#include "cli/data/array.h"

namespace lanewise::cli {

// Zeros, but for the members that have initial values.
Array initial_uniforms(const BindingInfo& block);

struct Uniform {
  const BindingInfo* block;
  const BlockMember* member;
};

// The name is of a member, or of an element of one: `light.colour`, `colour` or `weights[2]`.
std::vector<Uniform> find_uniforms(std::span<const BindingInfo> blocks, std::string_view name);
void set_uniform(Array& bytes, const BlockMember& member, const Assignment& assignment);

}  // namespace lanewise::cli
