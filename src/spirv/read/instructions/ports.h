// Translates the inputs and outputs of graphics stages.
#pragma once

#include "spirv/read/translator.h"

namespace lanewise::spirv {

// Returns whether a variable passes between stages. Within the shader, such a variable is private memory.
bool is_port(Context& context, Id variable);
// Adds a function that fills the inputs, calls the entry point, and passes the outputs on.
void wrap_entry_point(Context& context);

// Returns the x, y and layer of the current fragment in an input attachment.
Leaves texel_of_fragment(Translator& translator);
// These translate the three InterpolateAt instructions of GLSL.std.450.
void interpolate_at_centroid(Translator& translator, const Words& words);
void interpolate_at_sample(Translator& translator, const Words& words);
void interpolate_at_offset(Translator& translator, const Words& words);

}  // namespace lanewise::spirv
