// Each work-item has one long chain of integer additions, rotations and exclusive ors.
__attribute__((reqd_work_group_size(128, 1, 1)))
kernel void hash(global uint* result, uint rounds) {
  uint a = get_global_id(0), b = 0x9e3779b9u, c = 0x85ebca6bu, d = 0xc2b2ae35u;
  for (uint r = 0; r < rounds; ++r) {
    a += b; d = rotate(d ^ a, 16u); c += d; b = rotate(b ^ c, 12u);
    a += b; d = rotate(d ^ a, 8u);  c += d; b = rotate(b ^ c, 7u);
  }
  result[get_global_id(0)] = a ^ b ^ c ^ d;
}
