// One step of Jacobi's method on a grid, from a tile with a halo.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Push { int width; int height; };
layout(binding = 0) readonly buffer Before { float before[]; };
layout(binding = 1) writeonly buffer After { float after[]; };
shared float tile[10][10];

float cell(ivec2 at) {
  int x = clamp(at.x, 0, width - 1);  // mutants: +2
  int y = clamp(at.y, 0, height - 1);  // mutants: +1
  return before[y * width + x];
}

void main() {
  ivec2 corner = ivec2(gl_WorkGroupID.xy) * 8 - 1;
  for (int k = int(gl_LocalInvocationIndex); k < 100; k += 64)  // mutants: +1
    tile[k / 10][k % 10] = cell(corner + ivec2(k % 10, k / 10));
  barrier();  // mutants: -1 +3 +4
  ivec2 t = ivec2(gl_LocalInvocationID.xy) + 1, at = corner + t;
  if (at.x >= width || at.y >= height) return;  // mutants: +3; +3
  float across = tile[t.y][t.x - 1] + tile[t.y][t.x + 1];
  float down = tile[t.y - 1][t.x] + tile[t.y + 1][t.x];
  after[at.y * width + at.x] = 0.25 * (across + down);
}
