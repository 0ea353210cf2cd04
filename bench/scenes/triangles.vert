#version 450
// Lights a landscape and puts it in perspective.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 colour;

void main() {
  float distance = 2.0 + position.y;
  gl_Position = vec4(position.x * 2.6, 1.0 - (position.y + 1.0) * 1.9 - position.z * 3.0, distance - 0.9, distance);
  float light = max(dot(normalize(normal), normalize(vec3(0.4, -0.5, 0.8))), 0.0);
  colour = mix(vec3(0.2, 0.6, 0.2), vec3(0.9, 0.8, 0.7), position.z * 8.0 + 0.5) * (0.2 + 0.8 * light);
}
