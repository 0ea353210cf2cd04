// ocloc compiles these kernels and the simulator runs them. Each work-item has 4 words of input and 32 of output.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF

#define GROUP 80
#define LOCAL_ID (uint)get_local_id(0)
#define GROUP_ID (uint)get_group_id(0)
#define GLOBAL_ID (GROUP_ID * GROUP + LOCAL_ID)
#define KERNEL(name, width) \
  __attribute__((intel_reqd_sub_group_size(width))) kernel void name(global ulong* outputs, const global ulong* inputs)
#define INPUT(n) inputs[4 * GLOBAL_ID + n]
#define OUTPUT(n) outputs[32 * GLOBAL_ID + n]

// IGC has these under OpenCL's names.
#define __builtin_fmaf fma
#define __builtin_fabsf fabs
#define __builtin_floorf floor
#define __builtin_ceilf ceil
#define __builtin_truncf trunc
#define __builtin_rintf rint
#define __builtin_roundf(x) copysign(round(x), x)  // which loses the sign of -0
#define __builtin_ldexpf(x, n) ldexp(x, (int)n)
#define __builtin_copysignf copysign
#define __builtin_fminf fmin
#define __builtin_fmaxf fmax
#define __builtin_popcount popcount
#define __builtin_popcountl popcount
#define __builtin_clz clz
#define __builtin_clzl clz
#define __builtin_ctz (int)ctz
#define __builtin_ctzl ctz
#define __builtin_clrsb(x) (clz(x ^ x >> 31) - 1)
#define __builtin_bswap32(x) as_uint(as_uchar4(x).wzyx)
#define __builtin_bswap64(x) as_ulong(as_uchar8(x).s76543210)

#define AS(type, value) __builtin_astype(value, type)
#define TABLE static constant
#define SIGNATURE(name) \
  __attribute__((always_inline)) static void name(global ulong* out, ulong a, ulong b, ulong c, ulong d)
#define FORMULA(name) SIGNATURE(name)
#include "../../simulation/formulas.inc"

#define APPLY(name, i) name(outputs + 32 * i, inputs[4 * i], inputs[4 * i + 1], inputs[4 * i + 2], inputs[4 * i + 3])
#define VARYING(name, width) KERNEL(name##_varying, width) { APPLY(name, GLOBAL_ID); }
#define UNIFORM(name, width) KERNEL(name##_uniform, width) { APPLY(name, GROUP_ID); }
VARYING(integers, 16) VARYING(bits, 32) VARYING(extrema, 8) VARYING(comparisons, 32) VARYING(longs, 16)
VARYING(quotients, 8) VARYING(long_quotients, 16) VARYING(shorts, 32) VARYING(packed_shorts, 16) VARYING(bytes, 8)
VARYING(floats, 16) VARYING(float_tests, 32) VARYING(halves, 16) VARYING(conversions, 8) VARYING(loops, 32)
VARYING(switches, 16) VARYING(private_arrays, 8) VARYING(indexed_registers, 16) VARYING(tables, 32)
UNIFORM(integers, 8) UNIFORM(halves, 16) UNIFORM(loops, 16) UNIFORM(indexed_registers, 32)

KERNEL(scan, 16) {
  local ulong sums[GROUP];
  sums[LOCAL_ID] = INPUT(0);
  for (uint step = 1; step < GROUP; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const ulong before = LOCAL_ID >= step ? sums[LOCAL_ID - step] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[LOCAL_ID] += before;
  }
  OUTPUT(0) = sums[LOCAL_ID];
}

KERNEL(shared_widths, 32) {
  local char bytes[GROUP];
  local ushort halves[GROUP];
  local uint words[GROUP + 192];
  local uint4 quads[GROUP];
  const uint i = LOCAL_ID, other = GROUP - 1 - i;
  bytes[i] = (char)(INPUT(0) >> 16);
  halves[i] = (ushort)(INPUT(0) >> 16);
  words[i] = (uint)INPUT(1);
  words[i + 192] = (uint)INPUT(2);
  quads[i] = AS(uint4, (ulong2)(INPUT(2), INPUT(3)));
  barrier(CLK_LOCAL_MEM_FENCE);
  OUTPUT(0) = bytes[other];
  OUTPUT(1) = AS(uint, (ushort2)(halves[other], halves[i / 2]));
  OUTPUT(2) = words[other] - words[other + 192];
  OUTPUT(3) = AS(ulong2, quads[other]).x ^ AS(ulong2, quads[other]).y;
}

KERNEL(global_exchange, 8) {
  OUTPUT(0) = INPUT(0);
  barrier(CLK_GLOBAL_MEM_FENCE);
  const global char* other = (const global char*)&outputs[32 * (GROUP_ID * GROUP + GROUP - 1 - LOCAL_ID)];
  OUTPUT(1) = other[1];
  OUTPUT(2) = ((const global short*)other)[3];
  ((global uchar*)&OUTPUT(3))[2] = (uchar)INPUT(1);
}

// The twelve words start as 0, and the order of the updates does not matter.
#define UPDATE_ATOMICALLY(space, words)                                                              \
  atomic_add(&words[0], (uint)INPUT(0));                                                             \
  atomic_sub(&words[1], (uint)INPUT(0));                                                             \
  atomic_min((space int*)&words[2], (int)INPUT(1));                                                  \
  atomic_max((space int*)&words[3], (int)INPUT(1));                                                  \
  atomic_max(&words[4], (uint)INPUT(1));                                                             \
  atomic_xor(&words[5], (uint)INPUT(2));                                                             \
  atomic_or(&words[6], 1U << INPUT(2) % 29);                                                         \
  atomic_add(&words[7], atomic_inc(&words[8]));                                                      \
  atomic_dec(&words[9]);                                                                             \
  atomic_xchg(&words[10], 7);                                                                        \
  for (uint old = 0, seen; (seen = atomic_cmpxchg(&words[11], old, old * 3 + 1)) != old;) old = seen;

KERNEL(global_atomics, 16) {
  global uint* words = (global uint*)outputs;
  UPDATE_ATOMICALLY(global, words)
  atom_add(&outputs[6], INPUT(3));
}

KERNEL(shared_atomics, 8) {
  local uint words[12];
  if (LOCAL_ID < 12) words[LOCAL_ID] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  UPDATE_ATOMICALLY(local, words)
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LOCAL_ID < 12) ((global uint*)&outputs[32 * GROUP_ID * GROUP])[LOCAL_ID] = words[LOCAL_ID];
}

// The last thread sets a flag that the first spins on.
KERNEL(spin_wait, 16) {
  local uint flag;
  local ulong message;
  if (LOCAL_ID == 0) flag = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LOCAL_ID == GROUP - 1) {
    message = INPUT(0);
    mem_fence(CLK_LOCAL_MEM_FENCE);
    atomic_xchg(&flag, 1);
  }
  if (LOCAL_ID < 16) {
    while (atomic_or(&flag, 0) == 0) {
    }
    mem_fence(CLK_LOCAL_MEM_FENCE);
    OUTPUT(0) = message;
  }
}

#define SUBGROUPS(width)                                                    \
  KERNEL(subgroups_##width, width) {                                        \
    const uint x = (uint)INPUT(0);                                          \
    OUTPUT(0) = get_sub_group_local_id();                                   \
    OUTPUT(1) = sub_group_reduce_add(x);                                    \
    OUTPUT(2) = (uint)sub_group_scan_inclusive_max((int)x);                 \
    OUTPUT(3) = sub_group_broadcast(x, 5);                                  \
    OUTPUT(4) = intel_sub_group_shuffle(x, (uint)INPUT(1) % 8);             \
    OUTPUT(5) = sub_group_any(x % 16 == 3) != 0;                            \
    OUTPUT(6) = sub_group_all(x % 16 != 1) != 0;                            \
  }
SUBGROUPS(8) SUBGROUPS(16) SUBGROUPS(32)

KERNEL(blocks, 16) {
  const uint first = GLOBAL_ID - get_sub_group_local_id();
  const uint2 words = intel_sub_group_block_read2((const global uint*)&inputs[4 * first]);
  intel_sub_group_block_write((global uint*)&outputs[32 * first], words.x - words.y);
}

// More values are live than the registers hold.
KERNEL(spills, 32) {
  uint values[40];
#pragma unroll
  for (uint i = 0; i < 40; ++i) values[i] = (uint)INPUT(0) >> i % 32;
  for (uint round = 0; round < INPUT(1) % 3; ++round) {
#pragma unroll
    for (uint i = 0; i < 40; ++i) values[i] += values[(i + 7) % 40] ^ round;
  }
#pragma unroll
  for (uint i = 0; i < 40; ++i) ((global uint*)&OUTPUT(0))[i] = values[i];
}

// Each result is in thousandths, rounded, and no input puts one near a half.
KERNEL(estimates, 16) {
  const float x = (float)(LOCAL_ID % 8 + 1);
  const float results[8] = {native_recip(x), native_sqrt(x), native_rsqrt(x), native_exp2(x / 4),
                            native_log2(x),  native_sin(x),  native_cos(x),   native_powr(x, 1.5f)};
  for (uint i = 0; i < 8; ++i) OUTPUT(i) = (long)(int)rint(1000 * results[i]);
}

// IGC switches the rounding mode for these.
KERNEL(rounding, 8) {
  const int x = (int)INPUT(0);
  const float y = (float)(x >> 8) / 256;
  OUTPUT(0) = AS(uint, convert_float_rtz(x));
  OUTPUT(1) = AS(uint, convert_float_rtp(x));
  OUTPUT(2) = AS(uint, convert_float_rtn(x));
  OUTPUT(3) = AS(ushort, convert_half_rtz(y));
  OUTPUT(4) = convert_uchar_sat(y);
  OUTPUT(5) = (ushort)convert_short_sat(x);
}
