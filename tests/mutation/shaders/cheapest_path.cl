// Finds the cheapest paths down a grid, several rows in each launch, with two rows of costs that take turns.
kernel void descend(global const int* grid, global int* costs, int width, int first_row, int last_row) {
  local int rows[2][64];
  int x = get_local_id(0), now = 0;
  if (x < width)  // mutants: +1
    rows[0][x] = costs[x];
  for (int y = first_row; y < last_row; ++y) {  // mutants: +5
    barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -2 +2 +3 +4
    if (x < width) {  // mutants: +3
      int left = x > 0 ? rows[now][x - 1] : INT_MAX;  // mutants: +0
      int right = rows[now][min(x + 1, width - 1)];  // mutants: +1
      rows[1 - now][x] = grid[y * width + x] + min(rows[now][x], min(left, right));
    }
    now = 1 - now;
  }
  if (x < width)  // mutants: +1
    costs[x] = rows[now][x];
}
