// The arithmetic is fed by loads that are the same for every work-item.
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void nbody(global float4* result, global const float4* bodies, uint n) {
  float3 self = bodies[get_global_id(0)].xyz, force = 0;
  for (uint j = 0; j < n; ++j) {
    float3 d = bodies[j].xyz - self;
    float inverse = rsqrt(dot(d, d) + 0.01f);
    force += d * (bodies[j].w * inverse * inverse * inverse);
  }
  result[get_global_id(0)] = (float4)(force, 0);
}
