// Multiplies a matrix of 4-bit weights by a vector. Each 32 weights share a scale, and a work-group takes a row.
__attribute__((reqd_work_group_size(32, 1, 1)))
kernel void nibbles(global float* result, global const uint* weights, global const float* scales,
                    global const float4* x, uint words) {
  local float partial[32];
  uint item = get_local_id(0), row = get_group_id(0);
  float sum = 0;
  for (uint i = item; i < words; i += 32) {
    uint at = row * words + i;
    float4 low = convert_float4((uint4)weights[at] >> (uint4)(0, 4, 8, 12) & 15) - 8;
    float4 high = convert_float4((uint4)weights[at] >> (uint4)(16, 20, 24, 28) & 15) - 8;
    sum += scales[at / 4] * (dot(low, x[2 * i]) + dot(high, x[2 * i + 1]));
  }
  partial[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item != 0) return;
  for (uint i = 1; i < 32; ++i) sum += partial[i];
  result[row] = sum;
}
