// Takes the softmax of each row. One shared array serves both the maximum and the sum.
#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint columns; };
layout(binding = 0) readonly buffer Logits { float logits[]; };
layout(binding = 1) writeonly buffer Weights { float weights[]; };
shared float scratch[64];

float reduce(float value, bool takes_maximum) {
  uint t = gl_LocalInvocationID.x;
  scratch[t] = value;
  barrier();  // mutants: -1 +3
  for (uint half_width = 32; half_width > 0; half_width /= 2) {  // mutants: +0
    if (t < half_width) {  // mutants: +1 +2
      float other = scratch[t + half_width];
      scratch[t] = takes_maximum ? max(scratch[t], other) : scratch[t] + other;
    }
    barrier();  // mutants: -3 -2 +2
  }
  float result = scratch[0];
  barrier();  // mutants: -10 -1
  return result;
}

void main() {
  uint t = gl_LocalInvocationID.x, row = gl_WorkGroupID.x * columns;
  float largest = -1e30, sum = 0;
  for (uint k = t; k < columns; k += 64)  // mutants: +1
    largest = max(largest, logits[row + k]);
  largest = reduce(largest, true);
  for (uint k = t; k < columns; k += 64)  // mutants: +1
    sum += exp(logits[row + k] - largest);
  sum = reduce(sum, false);
  for (uint k = t; k < columns; k += 64)  // mutants: +1
    weights[row + k] = exp(logits[row + k] - largest) / sum;
}
