#version 450
// Multiplies a matrix of 4-bit weights by a vector. Each 32 weights share a scale, and a workgroup takes a row.
layout(local_size_x = 32) in;
layout(push_constant) uniform Push { uint words; };
layout(binding = 0) writeonly buffer Result { float result[]; };
layout(binding = 1) readonly buffer Weights { uint weights[]; };
layout(binding = 2) readonly buffer Scales { float scales[]; };
layout(binding = 3) readonly buffer X { vec4 x[]; };
shared float partial[32];
void main() {
  uint lane = gl_LocalInvocationID.x;
  float sum = 0;
  for (uint i = lane; i < words; i += 32) {
    uint at = gl_WorkGroupID.x * words + i;
    vec4 low = vec4(uvec4(weights[at]) >> uvec4(0, 4, 8, 12) & 15) - 8;
    vec4 high = vec4(uvec4(weights[at]) >> uvec4(16, 20, 24, 28) & 15) - 8;
    sum += scales[at / 4] * (dot(low, x[2 * i]) + dot(high, x[2 * i + 1]));
  }
  partial[lane] = sum;
  barrier();
  if (lane != 0) return;
  for (uint i = 1; i < 32; ++i) sum += partial[i];
  result[gl_WorkGroupID.x] = sum;
}
