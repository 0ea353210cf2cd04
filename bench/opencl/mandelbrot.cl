// Work-items leave this loop at different times.
__attribute__((reqd_work_group_size(16, 16, 1)))
kernel void mandelbrot(global uint* result, uint n, uint limit) {
  uint2 at = (uint2)(get_global_id(0), get_global_id(1));
  float2 c = convert_float2(at) * (3.0f / n) - (float2)(2.0f, 1.5f), z = 0;
  uint steps = 0;
  while (steps < limit && dot(z, z) <= 4.0f) {
    z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
    ++steps;
  }
  result[at.y * n + at.x] = steps;
}
