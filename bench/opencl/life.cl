// Takes a step of Conway's game of life on a torus, in work-groups of 8x8.
__attribute__((reqd_work_group_size(8, 8, 1)))
kernel void life(global uint* result, global const uint* cells, uint n) {
  uint2 at = (uint2)(get_global_id(0), get_global_id(1));
  uint around = 0;
  for (uint dy = 0; dy < 3; ++dy)
    for (uint dx = 0; dx < 3; ++dx) around += cells[(at.y + n + dy - 1) % n * n + (at.x + n + dx - 1) % n];
  result[at.y * n + at.x] = around == 3 || (around == 4 && cells[at.y * n + at.x] != 0);
}
