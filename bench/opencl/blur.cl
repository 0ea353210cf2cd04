// This is a 5x5 stencil, whose loads are contiguous everywhere but at the clamped border.
__attribute__((reqd_work_group_size(32, 8, 1)))
kernel void blur(global float* result, global const float* pixels, int n) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float sum = 0;
  for (int dy = -2; dy <= 2; ++dy)
    for (int dx = -2; dx <= 2; ++dx) {
      int2 p = clamp(at + (int2)(dx, dy), 0, n - 1);
      sum += pixels[p.y * n + p.x];
    }
  result[at.y * n + at.x] = sum / 25.0f;
}
