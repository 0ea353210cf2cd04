#version 450
#extension GL_EXT_shader_8bit_storage : require
// Turns three bytes of colour into one of grey, through a table.
layout(local_size_x = 128) in;
layout(binding = 0) writeonly buffer Result { uint8_t result[]; };
layout(binding = 1) readonly buffer Colours { uint8_t colours[]; };
layout(binding = 2) readonly buffer Curve { uint8_t curve[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  uint grey = (77 * uint(colours[3 * i]) + 150 * uint(colours[3 * i + 1]) + 29 * uint(colours[3 * i + 2])) >> 8;
  result[i] = curve[grey];
}
