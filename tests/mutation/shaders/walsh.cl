// A Walsh-Hadamard transform. Short butterflies run in place in global memory, and the longest is a launch of its own.
void butterfly(global int* data, int pair, int stride) {
  int low = 2 * pair - (pair & (stride - 1));
  int a = data[low], b = data[low + stride];
  data[low] = a + b;
  data[low + stride] = a - b;
}

kernel void short_strides(global int* data) {
  for (int stride = 1; stride < 2 * get_local_size(0); stride *= 2) {  // mutants: -6 -5 -4
    butterfly(data, get_global_id(0), stride);
    barrier(CLK_GLOBAL_MEM_FENCE);  // mutants: -8 -7 -6
  }
}

kernel void long_stride(global int* data, int stride) {
  if (get_global_id(0) < stride)  // mutants: -13 -12 -11
    butterfly(data, get_global_id(0), stride);
}
