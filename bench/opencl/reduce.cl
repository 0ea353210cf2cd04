// Each work-group makes one sum. OpenCL C 1.2 has no subgroups, so a tree in local memory follows the strided loop.
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void reduce(global uint* result, global const uint* x, uint per_group) {
  local uint partial[256];
  uint item = get_local_id(0), group = get_group_id(0), sum = 0;
  for (uint i = item; i < per_group; i += 256) sum += x[group * per_group + i];
  partial[item] = sum;
  for (uint width = 128; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < width) partial[item] += partial[item + width];
  }
  if (item == 0) result[group] = partial[0];
}
