// Multiplies matrices through 16x16 tiles in local memory, with barriers inside a loop.
__attribute__((reqd_work_group_size(16, 16, 1)))
kernel void sgemm(global float* c, global const float* a, global const float* b, uint n) {
  local float tile_a[16][16], tile_b[16][16];
  uint2 at = (uint2)(get_global_id(0), get_global_id(1)), in_tile = (uint2)(get_local_id(0), get_local_id(1));
  float sum = 0;
  for (uint t = 0; t < n; t += 16) {
    tile_a[in_tile.y][in_tile.x] = a[at.y * n + t + in_tile.x];
    tile_b[in_tile.y][in_tile.x] = b[(t + in_tile.y) * n + at.x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < 16; ++k) sum += tile_a[in_tile.y][k] * tile_b[k][in_tile.x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[at.y * n + at.x] = sum;
}
