// Transposes a matrix through a padded tile.
#version 450
layout(local_size_x = 16, local_size_y = 4) in;
layout(push_constant) uniform Push { uint width; uint height; };
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };
shared uint tile[16][17];

void main() {
  uvec2 t = gl_LocalInvocationID.xy, corner = 16 * gl_WorkGroupID.xy;
  for (uint k = t.y; k < 16; k += 4) {  // mutants: +3
    uvec2 at = corner + uvec2(t.x, k);
    if (at.x < width && at.y < height)  // mutants: +1; +1
      tile[k][t.x] = source[at.y * width + at.x];
  }
  barrier();  // mutants: -2 +4
  for (uint k = t.y; k < 16; k += 4) {  // mutants: +3
    uvec2 at = corner.yx + uvec2(t.x, k);
    if (at.x < height && at.y < width)  // mutants: +1; +1
      target[at.y * height + at.x] = tile[t.x][k];
  }
}
