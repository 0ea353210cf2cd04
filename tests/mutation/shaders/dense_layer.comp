// A tiled product of matrices, and then a bias and an activation.
#version 450
layout(push_constant) uniform Push { uint rows; uint columns; uint depth; };

#ifdef PRODUCT
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
shared float tile_a[8][8];
shared float tile_b[8][8];

float load_a(uint row, uint k) {
  if (row >= rows || k >= depth) return 0;  // mutants: +1; +1
  return a[row * depth + k];
}

float load_b(uint k, uint column) {
  if (k >= depth || column >= columns) return 0;  // mutants: +1; +1
  return b[k * columns + column];
}

void main() {
  uvec2 t = gl_LocalInvocationID.xy, at = gl_GlobalInvocationID.xy;
  float sum = 0;
  for (uint start = 0; start < depth; start += 8) {  // mutants: same
    tile_a[t.y][t.x] = load_a(at.y, start + t.x);
    tile_b[t.y][t.x] = load_b(start + t.y, at.x);
    barrier();  // mutants: -2 -1 +2
    for (uint k = 0; k < 8; ++k)  // mutants: +1
      sum += tile_a[t.y][k] * tile_b[k][t.x];
    barrier();  // mutants: -5 -4 -1
  }
  if (at.y < rows && at.x < columns)  // mutants: +1; +1
    c[at.y * columns + at.x] = sum;
}
#endif

#ifdef ACTIVATE
layout(local_size_x = 64) in;
layout(binding = 0) buffer C { float c[]; };
layout(binding = 1) readonly buffer Bias { float bias[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < rows * columns)  // mutants: +1
    c[i] = max(c[i] + bias[i % columns], 0);
}
#endif
