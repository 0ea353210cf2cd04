// Describes buffers, images, samplers and push constants for tools that fill them by name.
#pragma once

#include "spirv/read/context.h"

namespace lanewise::spirv {

// Adds a buffer, an image, a sampler or the push constants to the reflection.
void reflect_variable(Context& context, Id variable);
// If all the scalars within it have one type.
std::optional<ScalarType> common_scalar(const SpvType& block);
// The scalars of an array's element, in the order of their offsets. Nothing if it is unsized or very large.
std::optional<Record> record_of(const Layout& layout, uint64_t stride);
// The scalars of a value at this offset in the push constants.
PushConstant reflect_push_constant(std::string name, const Layout& layout, uint64_t offset);
// The block that a buffer variable holds, or holds an array of.
const SpvType& block_of(const GlobalVariable& variable);
std::vector<std::string> names_of_buffer(Context& context, Id variable);

}  // namespace lanewise::spirv
