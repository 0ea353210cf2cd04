#version 450
// Draws a floor that fills the screen and recedes to its top.
layout(location = 0) out vec2 place;

void main() {
  vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0;
  float distance = corner.y < 0.0 ? 6.0 : 1.0;
  place = vec2(corner.x * distance * 0.5, distance);
  gl_Position = vec4(corner, 0.5, 1.0) * distance;
}
