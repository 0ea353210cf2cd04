// Each small work-group takes a row in three passes, with two reductions in local memory.
float combine(local float* partial, float own, bool takes_largest) {
  uint item = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  partial[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint width = 32; width > 0; width /= 2) {
    if (item < width) {
      float other = partial[item + width];
      partial[item] = takes_largest ? max(partial[item], other) : partial[item] + other;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return partial[0];
}

__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void softmax(global float* result, global const float* x, uint n) {
  local float partial[64];
  uint item = get_local_id(0), row = get_group_id(0) * n;
  float largest = -1e30f, sum = 0;
  for (uint i = item; i < n; i += 64) largest = max(largest, x[row + i]);
  largest = combine(partial, largest, true);
  for (uint i = item; i < n; i += 64) sum += exp(x[row + i] - largest);
  float scale = 1 / combine(partial, sum, false);
  for (uint i = item; i < n; i += 64) result[row + i] = exp(x[row + i] - largest) * scale;
}
