// Multiplies a sparse matrix by a vector, which needs true gathers in a loop of uneven length.
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void spmv(global float* result, global const uint* starts, global const uint* columns,
                 global const float* values, global const float* x) {
  size_t row = get_global_id(0);
  float sum = 0;
  for (uint k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  result[row] = sum;
}
