// A product of square matrices, in which each work-item keeps two rows of the result in private memory.
#define TILE 8
#define ROWS 2

kernel void product(global const float* a, global const float* b, global float* c, int n) {
  local float tile_a[TILE * TILE], tile_b[TILE * TILE];
  int x = get_local_id(0), y = ROWS * get_local_id(1);
  int column = get_global_id(0), row = ROWS * get_global_id(1);
  float sums[ROWS] = {0, 0};
  for (int start = 0; start < n; start += TILE) {  // mutants: +2 +3
    for (int r = 0; r < ROWS; ++r) {  // mutants: +1 +2
      tile_a[(y + r) * TILE + x] = a[(row + r) * n + start + x];
      tile_b[(y + r) * TILE + x] = b[(start + y + r) * n + column];
    }
    barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -3 -2 +3
    for (int k = 0; k < TILE; ++k) {  // mutants: +2
      for (int r = 0; r < ROWS; ++r)  // mutants: +1
        sums[r] += tile_a[(y + r) * TILE + k] * tile_b[k * TILE + x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -8 -7 -2
  }
  for (int r = 0; r < ROWS; ++r)  // mutants: +1
    c[(row + r) * n + column] = sums[r];
}
