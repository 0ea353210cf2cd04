#version 450
// Each instance is a large turned square, with a colour at each corner.
layout(location = 0) out vec4 colour;

void main() {
  vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
  vec4 chance = fract(float(gl_InstanceIndex) * vec4(0.7549, 0.5698, 0.6180, 0.4142));
  vec2 across = vec2(chance.z, 1.0 - chance.z) * 1.2;
  gl_Position = vec4(chance.xy * 2.0 - 1.0 + mat2(across, -across.y, across.x) * (corner - 0.5), 0.0, 1.0);
  colour = vec4(mix(chance.zwx, chance.yzw, corner.x), 0.2 + 0.3 * corner.y);
}
