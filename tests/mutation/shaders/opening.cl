// Erodes or dilates an image with a square of 3 by 3 texels, from a tile in local memory.
kernel void morph(read_only image2d_t source, write_only image2d_t target, int dilates) {
  local float tile[10 * 10];
  int2 size = get_image_dim(source), t = (int2)(get_local_id(0), get_local_id(1));
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  for (int k = 8 * t.y + t.x; k < 100; k += 64) {  // mutants: +3
    int x = clamp(at.x - t.x + k % 10 - 1, 0, size.x - 1);  // mutants: model +2
    int y = clamp(at.y - t.y + k / 10 - 1, 0, size.y - 1);  // mutants: model +1
    tile[k] = read_imagef(source, (int2)(x, y)).x;
  }
  barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -2 +3
  float value = tile[10 * t.y + t.x];
  for (int k = 1; k < 9; ++k) {  // mutants: +1
    float other = tile[10 * (t.y + k / 3) + t.x + k % 3];
    value = dilates ? fmax(value, other) : fmin(value, other);
  }
  if (at.x < size.x && at.y < size.y)  // mutants: model +1; model +1
    write_imagef(target, at, (float4)(value));
}
