#version 450
// Takes a step of Conway's game of life on a torus, in workgroups of 8x8.
layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) writeonly buffer Result { uint result[]; };
layout(binding = 1) readonly buffer Cells { uint cells[]; };
void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  uint around = 0;
  for (uint dy = 0; dy < 3; ++dy)
    for (uint dx = 0; dx < 3; ++dx) around += cells[(at.y + n + dy - 1) % n * n + (at.x + n + dx - 1) % n];
  result[at.y * n + at.x] = uint(around == 3 || (around == 4 && cells[at.y * n + at.x] != 0));
}
