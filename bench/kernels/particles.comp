#version 450
// Moves each particle in an array of structures by one step.
layout(local_size_x = 64) in;
struct Particle { vec3 position; float mass; vec3 velocity; float age; };
layout(binding = 0) writeonly buffer Result { Particle result[]; };
layout(binding = 1) readonly buffer Particles { Particle particles[]; };
void main() {
  Particle p = particles[gl_GlobalInvocationID.x];
  vec3 inward = vec3(0.5) - p.position;
  p.velocity += inward * inversesqrt(dot(inward, inward) + 0.1) * 0.01 / (p.mass + 1);
  p.position += p.velocity * 0.01;
  if (p.age > 0.9) p.velocity = vec3(0);
  p.age += 0.01;
  result[gl_GlobalInvocationID.x] = p;
}
