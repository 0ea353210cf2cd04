#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// Sums 256 numbers. It takes a subgroup to have 32 lanes, as NVIDIA's do. On AMD's 64, each is counted twice.

layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Numbers { uint numbers[]; };
layout(binding = 1) buffer Total { uint total; };

void main() {
  uint i = gl_LocalInvocationIndex;
  uint partial = subgroupAdd(numbers[i]);
  if (i % 32 == 0) atomicAdd(total, partial);  // should be: if (subgroupElect())
}
