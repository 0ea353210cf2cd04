// One pass of a least-significant-digit radix sort, with digits of 4 bits.
#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint n; uint shift; };

uint digit_of(uint key) { return (key >> shift) & 15; }

#ifdef COUNT
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) writeonly buffer Counts { uint counts[]; };
shared uint bins[16];

void main() {
  uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
  if (t < 16)  // mutants: +1
    bins[t] = 0;
  barrier();  // mutants: -1 +3
  if (i < n) {  // mutants: +1
    uint key = keys[i];
    atomicAdd(bins[digit_of(key)], 1);
  }
  barrier();  // mutants: -2 +2
  if (t < 16)  // mutants: +1
    counts[t * gl_NumWorkGroups.x + gl_WorkGroupID.x] = bins[t];
}
#endif

#ifdef SCAN
layout(binding = 0) readonly buffer Counts { uint counts[]; };
layout(binding = 1) writeonly buffer Starts { uint starts[]; };
shared uint copy[64];

void main() {
  uint t = gl_LocalInvocationID.x;
  copy[t] = counts[t];
  barrier();  // mutants: -1 +3
  uint sum = 0;
  for (uint k = 0; k < t; ++k)  // mutants: +22
    sum += copy[k];
  starts[t] = sum;
}
#endif

#ifdef SCATTER
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Starts { uint starts[]; };
layout(binding = 2) writeonly buffer Sorted { uint sorted[]; };
shared uint digits[64];

void main() {
  uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
  bool is_inside = i < n;  // mutants: +1
  uint key = is_inside ? keys[i] : 0;
  digits[t] = is_inside ? digit_of(key) : 16;
  barrier();  // mutants: -1 +4
  if (!is_inside) return;
  uint rank = 0;
  for (uint k = 0; k < t; ++k)  // mutants: +2
    rank += digits[k] == digits[t] ? 1 : 0;
  sorted[starts[digits[t] * gl_NumWorkGroups.x + gl_WorkGroupID.x] + rank] = key;
}
#endif
