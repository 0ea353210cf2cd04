#version 450
// Each small workgroup takes a row in three passes, with two reductions in shared memory.
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint length; };
layout(binding = 0) writeonly buffer Result { float result[]; };
layout(binding = 1) readonly buffer X { float x[]; };
shared float partial[64];
float combine(float own, bool takes_largest) {
  uint lane = gl_LocalInvocationID.x;
  barrier();
  partial[lane] = own;
  barrier();
  for (uint step = 32; step > 0; step /= 2) {
    if (lane < step) {
      float other = partial[lane + step];
      partial[lane] = takes_largest ? max(partial[lane], other) : partial[lane] + other;
    }
    barrier();
  }
  return partial[0];
}
void main() {
  uint row = gl_WorkGroupID.x * length;
  float largest = -1e30, sum = 0;
  for (uint i = gl_LocalInvocationID.x; i < length; i += 64) largest = max(largest, x[row + i]);
  largest = combine(largest, true);
  for (uint i = gl_LocalInvocationID.x; i < length; i += 64) sum += exp(x[row + i] - largest);
  float scale = 1 / combine(sum, false);
  for (uint i = gl_LocalInvocationID.x; i < length; i += 64) result[row + i] = exp(x[row + i] - largest) * scale;
}
