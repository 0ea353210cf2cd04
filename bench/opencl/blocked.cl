// Multiplies matrices, and each work-item keeps a block of 4x4 sums in registers.
__attribute__((reqd_work_group_size(16, 16, 1)))
kernel void blocked(global float* c, global const float* a, global const float* b, uint n) {
  local float tile_a[64][16], tile_b[16][64];
  uint2 at = (uint2)(get_local_id(0), get_local_id(1)), corner = (uint2)(get_group_id(0), get_group_id(1)) * 64;
  float sums[4][4] = {{0}};
  for (uint t = 0; t < n; t += 16) {
    for (uint i = 0; i < 4; ++i) {
      tile_a[at.y + 16 * i][at.x] = a[(corner.y + at.y + 16 * i) * n + t + at.x];
      tile_b[at.y][at.x + 16 * i] = b[(t + at.y) * n + corner.x + at.x + 16 * i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < 16; ++k)
      for (uint i = 0; i < 4; ++i)
        for (uint j = 0; j < 4; ++j) sums[i][j] += tile_a[at.y + 16 * i][k] * tile_b[k][at.x + 16 * j];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (uint i = 0; i < 4; ++i)
    for (uint j = 0; j < 4; ++j) c[(corner.y + at.y + 16 * i) * n + corner.x + at.x + 16 * j] = sums[i][j];
}
