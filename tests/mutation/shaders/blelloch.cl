// An exclusive prefix sum, with Blelloch's sweeps up and down a tree in each work-group.
kernel void scan(global const uint* values, global uint* sums, global uint* totals, uint n) {
  local uint tree[128];
  uint t = get_local_id(0), base = 128 * get_group_id(0);
  for (uint k = t; k < 128; k += 64)  // mutants: +1
    tree[k] = base + k < n ? values[base + k] : 0;  // mutants: +0
  for (uint stride = 1; stride < 128; stride *= 2) {  // mutants: same
    barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -2 +3
    uint right = 2 * stride * (t + 1) - 1;
    if (t < 64 / stride)  // mutants: +1
      tree[right] += tree[right - stride];
  }
  if (t == 0) {
    totals[get_group_id(0)] = tree[127];
    tree[127] = 0;
  }
  for (uint stride = 64; stride >= 1; stride /= 2) {  // mutants: result
    barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -7 +3 +4 +5
    uint right = 2 * stride * (t + 1) - 1;
    if (t < 64 / stride) {  // mutants: +1 +2 +3
      uint left = tree[right - stride];
      tree[right - stride] = tree[right];
      tree[right] += left;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -4 -3 +3
  for (uint k = t; k < 128; k += 64) {  // mutants: +2
    if (base + k < n)  // mutants: +1
      sums[base + k] = tree[k];
  }
}

kernel void add(global uint* sums, global const uint* offsets, uint n) {
  uint i = get_global_id(0);
  if (i < n)  // mutants: +1
    sums[i] += offsets[i / 128];
}
