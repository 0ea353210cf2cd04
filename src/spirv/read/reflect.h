// Describes buffers, images, samplers and push constants for tools that fill them by name.
#pragma once

#include "spirv/read/context.h"

namespace lanewise::spirv {

// Adds a buffer, an image, a sampler or the push constants to the reflection.
void reflect_variable(Context& context, Id variable);
// Returns the type of the scalars within `block`, or nothing if they are not all of one type.
std::optional<ScalarType> common_scalar(const SpvType& block);
// Lists the scalars of an array's element in the order of their offsets. Returns nothing if the element is unsized, is
// very large, or does not fit in the stride.
std::optional<Record> record_of(const Layout& layout, uint64_t stride);
// Lists the scalars of a value that lies at this offset in the push constants.
PushConstant reflect_push_constant(std::string name, const Layout& layout, uint64_t offset);
// Returns the block that a buffer variable holds, or holds an array of.
const SpvType& block_of(const GlobalVariable& variable);
// Lists the names by which a user may refer to a buffer, the most specific first.
std::vector<std::string> names_of_buffer(Context& context, Id variable);

}  // namespace lanewise::spirv
