#version 450
// Marches a ray to a field of spheres above a rippled floor, and lights what it meets.
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 result;

float distance_from(vec3 p) {
  float sphere = length(vec3(mod(p.xz, 3.0) - 1.5, p.y)) - 0.7;
  return min(sphere, p.y + 1.0 + 0.05 * sin(3.0 * p.x) * cos(3.0 * p.z));
}

void main() {
  vec3 eye = vec3(0.3, 2.5, 0.0);
  vec3 ray = normalize(vec3(place.x * 1.6, -place.y * 0.9 - 1.3, 1.5));
  float travelled = 0.0;
  for (int i = 0; i < 48; ++i) {
    float gap = distance_from(eye + ray * travelled);
    if (gap < 0.002) break;
    travelled += gap;
  }
  vec3 p = eye + ray * travelled;
  vec2 e = vec2(0.01, 0.0);
  vec3 normal = normalize(vec3(distance_from(p + e.xyy), distance_from(p + e.yxy), distance_from(p + e.yyx)) -
                          distance_from(p));
  vec3 sun = normalize(vec3(0.5, 0.8, -0.3));
  float shine = pow(max(dot(reflect(ray, normal), sun), 0.0), 24.0);
  vec3 colour = vec3(0.8, 0.5, 0.3) * max(dot(normal, sun), 0.1) + shine;
  result = vec4(pow(mix(vec3(0.5, 0.6, 0.8), colour, exp(-0.05 * travelled)), vec3(1.0 / 2.2)), 1.0);
}
