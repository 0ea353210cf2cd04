// The inputs and outputs of vertex and fragment shaders.
#pragma once

#include "frontend/spirv/translator.h"

namespace lanewise::spirv {

// Whether a variable is one that passes between stages. Within the shader it is then private memory.
bool is_port(Context& context, Id variable);
// Adds a function that fills the inputs, calls the entry point, and passes the outputs on.
void wrap_entry_point(Context& context);

// Its x, y and layer in an attachment.
Leaves texel_of_fragment(Translator& translator);
void interpolate_at_centroid(Translator& translator, const Words& words);
void interpolate_at_sample(Translator& translator, const Words& words);
void interpolate_at_offset(Translator& translator, const Words& words);

}  // namespace lanewise::spirv
