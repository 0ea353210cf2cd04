// Makes two levels of a pyramid of maxima in one dispatch, as occlusion culling does.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r32f) uniform readonly image2D fine;
layout(binding = 1, r32f) uniform writeonly image2D middle;
layout(binding = 2, r32f) uniform writeonly image2D coarse;
shared float farthest[8][8];

void main() {
  ivec2 t = ivec2(gl_LocalInvocationID.xy), at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(middle);
  bool is_inside = at.x < size.x && at.y < size.y;  // mutants: +4 +5 +11; +4 +5 +11
  float depth = 0;
  if (is_inside) {
    for (int k = 0; k < 4; ++k)  // mutants: +1
      depth = max(depth, imageLoad(fine, 2 * at + ivec2(k & 1, k >> 1)).x);
    imageStore(middle, at, vec4(depth));
  }
  farthest[t.y][t.x] = depth;
  barrier();  // mutants: -1 +2
  if (is_inside && (t.x & 1) == 0 && (t.y & 1) == 0) {
    depth = max(max(depth, farthest[t.y][t.x + 1]), max(farthest[t.y + 1][t.x], farthest[t.y + 1][t.x + 1]));
    imageStore(coarse, at / 2, vec4(depth));
  }
}
