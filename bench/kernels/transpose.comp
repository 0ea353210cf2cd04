#version 450
// Transposes a matrix through a padded tile, which is read down its columns.
layout(local_size_x = 16, local_size_y = 16) in;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) writeonly buffer Result { uint result[]; };
layout(binding = 1) readonly buffer X { uint x[]; };
shared uint tile[16][17];
void main() {
  uvec2 at = gl_LocalInvocationID.xy, corner = gl_WorkGroupID.xy * 16;
  tile[at.y][at.x] = x[(corner.y + at.y) * n + corner.x + at.x];
  barrier();
  result[(corner.x + at.y) * n + corner.y + at.x] = tile[at.x][at.y];
}
