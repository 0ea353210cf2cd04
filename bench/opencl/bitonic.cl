// Sorts each 256 values. OpenCL C 1.2 has no shuffles across work-items, so every exchange goes through local memory.
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void bitonic(global uint* result, global const uint* x) {
  local uint exchange[256];
  uint i = get_local_id(0), mine = x[get_global_id(0)];
  for (uint run = 2; run <= 256; run *= 2)
    for (uint stride = run / 2; stride > 0; stride /= 2) {
      exchange[i] = mine;
      barrier(CLK_LOCAL_MEM_FENCE);
      uint other = exchange[i ^ stride];
      barrier(CLK_LOCAL_MEM_FENCE);
      mine = ((i & run) == 0) == ((i & stride) == 0) ? min(mine, other) : max(mine, other);
    }
  result[get_global_id(0)] = mine;
}
