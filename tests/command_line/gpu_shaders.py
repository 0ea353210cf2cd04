"""The tests of both families of GPU compile these shaders."""

HEADER = """#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint x[]; };
"""
REVERSE = (
    HEADER
    + """shared uint tile[4];
void main() {
  uint i = gl_LocalInvocationIndex;
  tile[i] = x[i];
  barrier();
  x[i] = tile[3 - i] * FACTOR;
}
"""
)
CROWDED = (
    HEADER
    + """void main() {
  uint i = gl_LocalInvocationIndex, v[20];
  for (uint k = 0; k < 20; ++k) v[k] = x[i + 4 * k];
  barrier();
  for (uint k = 0; k < 20; ++k) x[i + 4 * k] = v[19 - k];
}
"""
)
PRINT = HEADER + 'void main() { if (gl_LocalInvocationIndex == 2) debugPrintfEXT("%u and %.1f", x[2], x[3] / 2.0); }\n'
