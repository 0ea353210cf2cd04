// Each work-group makes one sum by halving in local memory. Every step has a barrier, and fewer work-items at work.
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void tree(global float* result, global const float* x) {
  local float sums[256];
  uint item = get_local_id(0), first = get_group_id(0) * 512 + item;
  sums[item] = x[first] + x[first + 256];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint half_width = 128; half_width > 0; half_width >>= 1) {
    if (item < half_width) sums[item] += sums[item + half_width];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (item == 0) result[get_group_id(0)] = sums[0];
}
