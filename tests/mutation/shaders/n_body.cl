// Moves bodies on a line under their mutual attraction, with the positions staged in tiles.
float pull(float from, float to) {
  float distance = to - from;
  return distance / (1 + distance * distance);
}

kernel void accelerate(global const float* positions, global float* speeds, int n) {
  local float tile[32];
  int t = get_local_id(0), i = get_global_id(0);
  float own = positions[min(i, n - 1)], force = 0;  // mutants: +0
  for (int start = 0; start < n; start += 32) {  // mutants: same
    if (start + t < n)  // mutants: +1
      tile[t] = positions[start + t];
    barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -1 +2
    for (int k = 0; k < min(32, n - start); ++k)  // mutants: +1
      force += pull(own, tile[k]);
    barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -4 -1
  }
  if (i < n)  // mutants: +1
    speeds[i] += force;
}

kernel void move(global float* positions, global const float* speeds, int n) {
  int i = get_global_id(0);
  if (i >= n) return;  // mutants: +1
  positions[i] += 0.125f * speeds[i];
}
