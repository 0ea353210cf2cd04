// This is a 3x3 convolution of a picture whose size the work-groups do not divide. Each load is behind a test.
__attribute__((reqd_work_group_size(16, 4, 1)))
kernel void guarded(global float* result, global const float* pixels, global const float* weights, int n) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  if (at.x >= n || at.y >= n) return;
  float sum = 0;
  for (int k = 0; k < 9; ++k) {
    int2 p = at + (int2)(k % 3, k / 3) - 1;
    if (p.x >= 0 && p.x < n && p.y >= 0 && p.y < n) sum += weights[k] * pixels[p.y * n + p.x];
  }
  result[at.y * n + at.x] = sum;
}
