// A dot product: each work-group reduces its share in a tree, and one work-item adds up the shares.
kernel void shares(global const float* x, global const float* y, global float* partial, int n) {
  local float sums[64];
  int t = get_local_id(0);
  float sum = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0))  // mutants: +1
    sum += x[i] * y[i];
  sums[t] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -1 +3
  for (int width = 32; width >= 1; width >>= 1) {  // mutants: result
    if (t < width)  // mutants: +1
      sums[t] += sums[t + width];
    barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -1
  }
  if (t == 0) partial[get_group_id(0)] = sums[0];
}

kernel void finish(global const float* partial, global float* result, int count) {
  float sum = 0;
  for (int k = 0; k < count; ++k)  // mutants: +1
    sum += partial[k];
  *result = sum;
}
