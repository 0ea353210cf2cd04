#version 450
// Multiplies matrices, and each invocation keeps a block of 4x4 sums in registers.
layout(local_size_x = 16, local_size_y = 16) in;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) writeonly buffer C { float c[]; };
layout(binding = 1) readonly buffer A { float a[]; };
layout(binding = 2) readonly buffer B { float b[]; };
shared float tile_a[64][16], tile_b[16][64];
void main() {
  uvec2 at = gl_LocalInvocationID.xy, corner = gl_WorkGroupID.xy * 64;
  float sums[4][4];
  for (uint i = 0; i < 4; ++i)
    for (uint j = 0; j < 4; ++j) sums[i][j] = 0;
  for (uint t = 0; t < n; t += 16) {
    for (uint i = 0; i < 4; ++i) {
      tile_a[at.y + 16 * i][at.x] = a[(corner.y + at.y + 16 * i) * n + t + at.x];
      tile_b[at.y][at.x + 16 * i] = b[(t + at.y) * n + corner.x + at.x + 16 * i];
    }
    barrier();
    for (uint k = 0; k < 16; ++k)
      for (uint i = 0; i < 4; ++i)
        for (uint j = 0; j < 4; ++j) sums[i][j] += tile_a[at.y + 16 * i][k] * tile_b[k][at.x + 16 * j];
    barrier();
  }
  for (uint i = 0; i < 4; ++i)
    for (uint j = 0; j < 4; ++j) c[(corner.y + at.y + 16 * i) * n + corner.x + at.x + 16 * j] = sums[i][j];
}
