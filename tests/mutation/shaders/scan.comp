// An inclusive prefix sum in three phases, with Hillis and Steele's scan in each workgroup.
#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint n; };

#ifdef BLOCKS
layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };
layout(binding = 2) writeonly buffer Totals { uint totals[]; };
shared uint tile[64];

void main() {
  uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
  tile[t] = i < n ? values[i] : 0;  // mutants: +0
  barrier();  // mutants: -1 +2
  for (uint step = 1; step < 64; step *= 2) {  // mutants: same
    uint before = t >= step ? tile[t - step] : 0;  // mutants: result
    barrier();  // mutants: -1 +1
    tile[t] += before;
    barrier();  // mutants: -3 -1
  }
  if (i < n)  // mutants: +1
    sums[i] = tile[t];
  if (t == 63) totals[gl_WorkGroupID.x] = tile[t];
}
#endif

#ifdef OFFSETS
layout(binding = 0) buffer Totals { uint totals[]; };

void main() {
  if (gl_LocalInvocationID.x != 0) return;
  uint sum = 0;
  for (uint group = 0; group < n; ++group) {  // mutants: +1 +2
    uint total = totals[group];
    totals[group] = sum;
    sum += total;
  }
}
#endif

#ifdef ADD
layout(binding = 0) buffer Sums { uint sums[]; };
layout(binding = 1) readonly buffer Totals { uint totals[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= n) return;  // mutants: +1
  sums[i] += totals[gl_WorkGroupID.x];
}
#endif
