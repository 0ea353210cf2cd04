#version 450
// Makes three trilinear lookups, at different scales and angles.
layout(binding = 0) uniform sampler2D base;
layout(binding = 1) uniform sampler2D detail;
layout(binding = 2) uniform sampler2D light;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 result;

void main() {
  vec4 surface = mix(texture(base, place), texture(detail, mat2(2.4, 1.8, -1.8, 2.4) * place), 0.3);
  result = surface * (0.5 + texture(light, place * 0.2));
}
