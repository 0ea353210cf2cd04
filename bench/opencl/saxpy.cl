// Streams through three buffers, with contiguous loads and stores behind a bounds check.
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void saxpy(global float* result, global const float* x, global const float* y, uint n) {
  uint i = get_global_id(0);
  if (i < n) result[i] = 2.5f * x[i] + y[i];
}
