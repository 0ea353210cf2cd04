// Adds 256 numbers, but only if a subgroup has a lane for each subgroup. docs/checking.md finds that out.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require

layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Numbers { uint numbers[]; };
layout(binding = 1) buffer Total { uint total; };
shared uint sums[128];

void main() {
  uint own = subgroupAdd(numbers[gl_LocalInvocationIndex]);
  if (subgroupElect()) sums[gl_SubgroupID] = own;
  barrier();
  if (gl_SubgroupID != 0) return;
  uint sum = 0;
#ifdef FIXED
  for (uint i = 0; i < gl_NumSubgroups; ++i) sum += sums[i];
#else
  sum = subgroupShuffle(subgroupInclusiveAdd(sums[gl_SubgroupInvocationID]), gl_NumSubgroups - 1);
#endif
  if (subgroupElect()) total = sum;
}
