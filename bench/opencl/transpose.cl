// Transposes a matrix through a padded tile, which is read down its columns.
__attribute__((reqd_work_group_size(16, 16, 1)))
kernel void transpose(global uint* result, global const uint* x, uint n) {
  local uint tile[16][17];
  uint2 at = (uint2)(get_local_id(0), get_local_id(1)), corner = (uint2)(get_group_id(0), get_group_id(1)) * 16;
  tile[at.y][at.x] = x[(corner.y + at.y) * n + corner.x + at.x];
  barrier(CLK_LOCAL_MEM_FENCE);
  result[(corner.x + at.y) * n + corner.y + at.x] = tile[at.x][at.y];
}
