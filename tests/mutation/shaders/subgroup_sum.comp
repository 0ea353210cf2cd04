// Adds up a buffer with a grid-stride loop and subgroup sums. A second dispatch adds up the workgroups' sums.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) readonly buffer Terms { uint terms[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };
shared uint partial[32];

uint workgroup_sum(uint value) {
  value = subgroupAdd(value);
  if (subgroupElect()) partial[gl_SubgroupID] = value;
  barrier();  // mutants: -1 +3
  uint sum = 0;
  for (uint k = 0; k < gl_NumSubgroups; ++k)  // mutants: +1
    sum += partial[k];
  return sum;
}

void main() {
  uint sum = 0;
  for (uint i = gl_GlobalInvocationID.x; i < n; i += 128 * gl_NumWorkGroups.x)  // mutants: +1
    sum += terms[i];
  sum = workgroup_sum(sum);
  if (gl_LocalInvocationIndex == 0) sums[gl_WorkGroupID.x] = sum;
}
