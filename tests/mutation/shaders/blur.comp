// A separable box blur of an image. The rows go through shared memory.
#version 450
layout(binding = 0, r32f) uniform readonly image2D source;
layout(binding = 1, r32f) uniform writeonly image2D target;
const int kRadius = 2;

#ifdef ROWS
layout(local_size_x = 64) in;
shared float row[64 + 2 * kRadius];

void main() {
  ivec2 size = imageSize(source), at = ivec2(gl_GlobalInvocationID.xy);
  int t = int(gl_LocalInvocationID.x);
  for (int k = t; k < 64 + 2 * kRadius; k += 64) {  // mutants: +2
    int x = clamp(at.x - t + k - kRadius, 0, size.x - 1);  // mutants: +1
    row[k] = imageLoad(source, ivec2(x, at.y)).x;
  }
  barrier();  // mutants: -2 +3
  float sum = 0;
  for (int k = 0; k < 2 * kRadius + 1; ++k)  // mutants: +1
    sum += row[t + k];
  if (at.x < size.x)  // mutants: +1
    imageStore(target, at, vec4(sum / 5));
}
#endif

#ifdef COLUMNS
layout(local_size_x = 8, local_size_y = 8) in;

void main() {
  ivec2 size = imageSize(source), at = ivec2(gl_GlobalInvocationID.xy);
  if (at.x >= size.x || at.y >= size.y) return;  // mutants: +4 +6; +6
  float sum = 0;
  for (int k = -kRadius; k <= kRadius; ++k) {  // mutants: result
    int y = clamp(at.y + k, 0, size.y - 1);  // mutants: +1
    sum += imageLoad(source, ivec2(at.x, y)).x;
  }
  imageStore(target, at, vec4(sum / 5));
}
#endif
