// Each work-group makes a histogram of bytes, with atomics on local memory.
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void histogram(global uint* result, global const uint* x, uint per_group) {
  local uint bins[256];
  uint item = get_local_id(0), group = get_group_id(0);
  bins[item] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = item; i < per_group; i += 256) {
    uint word = x[group * per_group + i];
    for (int shift = 0; shift < 32; shift += 8) atomic_inc(&bins[(word >> shift) & 255]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  result[get_global_id(0)] = bins[item];
}
