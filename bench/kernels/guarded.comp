#version 450
// This is a 3x3 convolution of a picture whose size the workgroups do not divide. Each load is behind a test.
layout(local_size_x = 16, local_size_y = 4) in;
layout(push_constant) uniform Push { int n; };
layout(binding = 0) writeonly buffer Result { float result[]; };
layout(binding = 1) readonly buffer Image { float pixels[]; };
layout(binding = 2) readonly buffer Weights { float weights[9]; };
void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (at.x >= n || at.y >= n) return;
  float sum = 0;
  for (int k = 0; k < 9; ++k) {
    ivec2 p = at + ivec2(k % 3, k / 3) - 1;
    if (p.x >= 0 && p.x < n && p.y >= 0 && p.y < n) sum += weights[k] * pixels[p.y * n + p.x];
  }
  result[at.y * n + at.x] = sum;
}
