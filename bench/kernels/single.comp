#version 450
// Each workgroup has one invocation, as in many first programs.
layout(local_size_x = 1) in;
layout(binding = 0) writeonly buffer Result { float result[]; };
layout(binding = 1) readonly buffer X { float x[]; };
void main() {
  float v = x[gl_GlobalInvocationID.x];
  result[gl_GlobalInvocationID.x] = v / (1 + exp(-v));
}
