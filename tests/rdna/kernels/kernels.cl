// clang compiles these kernels and the simulator runs them. Each work-item has 4 words of input and 32 of output.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF

#define GROUP 160
#define LOCAL_ID __builtin_amdgcn_workitem_id_x()
#define GROUP_ID __builtin_amdgcn_workgroup_id_x()
#define GLOBAL_ID (GROUP_ID * GROUP + LOCAL_ID)
#define KERNEL(name) kernel void name(global ulong* restrict outputs, const global ulong* restrict inputs)
#define INPUT(n) inputs[4 * GLOBAL_ID + n]
#define OUTPUT(n) outputs[32 * GLOBAL_ID + n]

#define AS(type, value) __builtin_astype(value, type)
#define TABLE static constant
#define SIGNATURE(name) \
  __attribute__((always_inline)) static void name(global ulong* out, ulong a, ulong b, ulong c, ulong d)
#define APPLY(name, i) name(outputs + 32 * i, inputs[4 * i], inputs[4 * i + 1], inputs[4 * i + 2], inputs[4 * i + 3])
#define FORMULA(name)                               \
  SIGNATURE(name);                                  \
  KERNEL(name##_varying) { APPLY(name, GLOBAL_ID); } \
  KERNEL(name##_uniform) { APPLY(name, GROUP_ID); }  \
  SIGNATURE(name)
#define HAS_DOUBLES
#include "../../simulation/formulas.inc"

static void synchronise(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL(scan) {
  local ulong sums[GROUP];
  sums[LOCAL_ID] = INPUT(0);
  for (uint step = 1; step < GROUP; step *= 2) {
    synchronise();
    const ulong before = LOCAL_ID >= step ? sums[LOCAL_ID - step] : 0;
    synchronise();
    sums[LOCAL_ID] += before;
  }
  OUTPUT(0) = sums[LOCAL_ID];
}

KERNEL(lds_widths) {
  local char bytes[GROUP];
  local ushort halves[GROUP];
  local uint words[3 * GROUP];
  local uint4 quads[GROUP];
  const uint i = LOCAL_ID, other = GROUP - 1 - i;
  bytes[i] = (char)(INPUT(0) >> 16);
  halves[i] = (ushort)(INPUT(0) >> 16);
  words[i] = (uint)INPUT(1);
  words[i + 192] = (uint)INPUT(2);
  quads[i] = AS(uint4, (ulong2)(INPUT(2), INPUT(3)));
  synchronise();
  OUTPUT(0) = bytes[other];
  OUTPUT(1) = AS(uint, (ushort2)(halves[other], halves[i / 2]));
  OUTPUT(2) = words[other] - words[other + 192];
  OUTPUT(3) = AS(ulong2, quads[other]).x ^ AS(ulong2, quads[other]).y;
}

KERNEL(global_exchange) {
  OUTPUT(0) = INPUT(0);
  synchronise();
  const global char* other = (const global char*)&outputs[32 * (GROUP_ID * GROUP + GROUP - 1 - LOCAL_ID)];
  OUTPUT(1) = other[1];
  OUTPUT(2) = ((const global short*)other)[3];
  ((global uchar*)&OUTPUT(3))[2] = (uchar)INPUT(1);
}

#define RELAXED(operation, pointer, value) __atomic_fetch_##operation(pointer, value, __ATOMIC_RELAXED)
// The nine words start as 0, and the order of the updates does not matter.
#define UPDATE_ATOMICALLY(space, words)                                                                     \
  RELAXED(add, (space uint*)&words[0], (uint)INPUT(0));                                                     \
  RELAXED(sub, &words[1], INPUT(0));                                                                        \
  RELAXED(min, (space int*)&words[2], (int)INPUT(1));                                                       \
  RELAXED(max, &words[3], INPUT(1));                                                                        \
  RELAXED(xor, (space uint*)&words[4], (uint)INPUT(2));                                                     \
  RELAXED(or, &words[5], 1UL << INPUT(2) % 61);                                                             \
  RELAXED(add, &words[6], RELAXED(add, (space uint*)&words[7], 1));                                         \
  for (ulong old = 0; !__atomic_compare_exchange_n(&words[8], &old, old * 3 + 1, false, __ATOMIC_RELAXED, \
                                                   __ATOMIC_RELAXED);) {                                    \
  }

KERNEL(global_atomics) { UPDATE_ATOMICALLY(global, outputs) }

KERNEL(lds_atomics) {
  local ulong words[9];
  if (LOCAL_ID < 9) words[LOCAL_ID] = 0;
  synchronise();
  UPDATE_ATOMICALLY(local, words)
  synchronise();
  if (LOCAL_ID < 9) outputs[32 * GROUP_ID * GROUP + LOCAL_ID] = words[LOCAL_ID];
}

KERNEL(generic_pointers) {
  local ulong shared[GROUP];
  ulong own[3] = {1, 2, 3};
  shared[LOCAL_ID] = 4;
  const uint choice = INPUT(0) % 5;
  volatile ulong* pointer = &OUTPUT(0);
  if (choice < 3) pointer = &own[choice];
  if (choice == 3) pointer = &shared[LOCAL_ID];
  *pointer += INPUT(1);
  OUTPUT(1) = own[0] + 10 * own[1] + 100 * own[2] + 1000 * shared[LOCAL_ID];
}

// The last wave sets a flag that the others spin on.
KERNEL(spin_wait) {
  local uint flag;
  local ulong message;
  if (LOCAL_ID == 0) flag = 0;
  synchronise();
  if (LOCAL_ID == GROUP - 1) {
    message = INPUT(0);
    __atomic_store_n(&flag, 1, __ATOMIC_RELEASE);
  }
  if (LOCAL_ID < 64) {
    while (__atomic_load_n(&flag, __ATOMIC_ACQUIRE) == 0) {
    }
    OUTPUT(0) = message;
  }
}

KERNEL(dpp) {
  const int x = (int)INPUT(0), old = (int)INPUT(1);
  OUTPUT(0) = (uint)__builtin_amdgcn_update_dpp(old, x, 0x1b, 15, 15, false);
  OUTPUT(1) = (uint)__builtin_amdgcn_update_dpp(old, x, 0x103, 15, 15, false);
  OUTPUT(2) = (uint)(__builtin_amdgcn_update_dpp(0, x, 0x112, 15, 15, true) + old);
  OUTPUT(3) = (uint)__builtin_amdgcn_update_dpp(old, x, 0x125, 5, 6, false);
  OUTPUT(4) = (uint)__builtin_amdgcn_update_dpp(old, x, 0x140, 15, 15, false);
  OUTPUT(5) = (uint)__builtin_amdgcn_update_dpp(old, x, 0x141, 15, 15, false);
  OUTPUT(6) = (uint)__builtin_amdgcn_update_dpp(old, x, 0x159, 15, 15, false);
  OUTPUT(7) = (uint)__builtin_amdgcn_update_dpp(old, x, 0x166, 15, 15, false);
  OUTPUT(8) = __builtin_amdgcn_mov_dpp8((uint)x, 007654321);
}

KERNEL(permutes) {
  const uint x = (uint)INPUT(0), lane = __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
  OUTPUT(0) = lane;
  OUTPUT(1) = __builtin_amdgcn_permlane16(0, x, 0x87654321, 0x0fedcba9, false, false);
  OUTPUT(2) = __builtin_amdgcn_permlanex16(0, x, 0x76543210, 0xfedcba98, false, false);
  OUTPUT(3) = (uint)__builtin_amdgcn_ds_bpermute((int)(INPUT(1) % 64 * 4), (int)x);
  OUTPUT(4) = (uint)__builtin_amdgcn_ds_permute((int)(lane + 3) * 4, (int)x);
  OUTPUT(5) = (uint)__builtin_amdgcn_ds_swizzle((int)x, 0x1f | 9 << 10);
  OUTPUT(6) = (uint)__builtin_amdgcn_readlane((int)x, 17);
  OUTPUT(7) = (uint)__builtin_amdgcn_readfirstlane((int)x);
  OUTPUT(8) = __builtin_amdgcn_ballot_w64(x % 2 != 0);
}

// This kernel expects a workgroup of 8 x 5 x 4.
KERNEL(three_axes) {
  const constant ushort* packet = __builtin_amdgcn_dispatch_ptr();
  const uint x = __builtin_amdgcn_workitem_id_x(), y = __builtin_amdgcn_workitem_id_y();
  const uint z = __builtin_amdgcn_workitem_id_z();
  outputs[32 * (GROUP_ID * GROUP + (z * packet[3] + y) * packet[2] + x)] = x + 100 * y + 10000 * z;
}
