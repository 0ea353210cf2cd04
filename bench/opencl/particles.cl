// Moves each particle in an array of structures by one step. A float3 is as large as a float4, so each shares one with a scalar.
typedef struct { float4 position_and_mass, velocity_and_age; } Particle;

__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void particles(global Particle* result, global const Particle* before) {
  Particle p = before[get_global_id(0)];
  float3 position = p.position_and_mass.xyz, inward = 0.5f - position;
  float mass = p.position_and_mass.w, age = p.velocity_and_age.w;
  float3 velocity = p.velocity_and_age.xyz + inward * rsqrt(dot(inward, inward) + 0.1f) * 0.01f / (mass + 1);
  position += velocity * 0.01f;
  if (age > 0.9f) velocity = 0;
  result[get_global_id(0)] = (Particle){(float4)(position, mass), (float4)(velocity, age + 0.01f)};
}
