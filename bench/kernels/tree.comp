#version 450
// Each workgroup makes one sum by halving in shared memory. Every step has a barrier, and fewer invocations at work.
layout(local_size_x = 256) in;
layout(binding = 0) writeonly buffer Result { float result[]; };
layout(binding = 1) readonly buffer X { float x[]; };
shared float sums[256];
void main() {
  uint lane = gl_LocalInvocationID.x, first = gl_WorkGroupID.x * 512 + lane;
  sums[lane] = x[first] + x[first + 256];
  barrier();
  for (uint half_width = 128; half_width > 0; half_width >>= 1) {
    if (lane < half_width) sums[lane] += sums[lane + half_width];
    barrier();
  }
  if (lane == 0) result[gl_WorkGroupID.x] = sums[0];
}
