// Makes the inclusive prefix sum of each 256 values. OpenCL C 1.2 has no subgroups, so each step goes through local memory.
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void scan(global uint* result, global const uint* x) {
  local uint sums[256];
  uint item = get_local_id(0), sum = x[get_global_id(0)];
  for (uint reach = 1; reach < 256; reach *= 2) {
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= reach) sum += sums[item - reach];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  result[get_global_id(0)] = sum;
}
