#include "target/rdna/compiler/memory_opcodes.h"

#include <algorithm>

namespace lanewise::rdna {
namespace {

using enum Opcode;

constexpr std::optional<Opcode> kNone;
constexpr std::array<uint32_t, 8> kSizes = {1, 2, 4, 8, 12, 16, 32, 64};
constexpr size_t kOneDword = 2;
using BySize = std::array<std::optional<Opcode>, kSizes.size()>;

// clang-format off
// These tables have a row for each Path, and a column for each of kSizes.
constexpr std::array<BySize, 7> kLoads = {{
    {kNone, kNone, s_buffer_load_dword, s_buffer_load_dwordx2, kNone, s_buffer_load_dwordx4, s_buffer_load_dwordx8,
     s_buffer_load_dwordx16},
    {kNone, kNone, s_load_dword, s_load_dwordx2, kNone, s_load_dwordx4, s_load_dwordx8, s_load_dwordx16},
    {ds_read_u8, ds_read_u16, ds_read_b32, ds_read_b64, ds_read_b96, ds_read_b128},
    {buffer_load_ubyte, buffer_load_ushort, buffer_load_dword, buffer_load_dwordx2, buffer_load_dwordx3,
     buffer_load_dwordx4},
    {global_load_ubyte, global_load_ushort, global_load_dword, global_load_dwordx2, global_load_dwordx3,
     global_load_dwordx4},
    {flat_load_ubyte, flat_load_ushort, flat_load_dword, flat_load_dwordx2, flat_load_dwordx3, flat_load_dwordx4},
    {scratch_load_ubyte, scratch_load_ushort, scratch_load_dword, scratch_load_dwordx2, scratch_load_dwordx3,
     scratch_load_dwordx4},
}};

constexpr std::array<BySize, 7> kStores = {{
    {},
    {},
    {ds_write_b8, ds_write_b16, ds_write_b32, ds_write_b64, ds_write_b96, ds_write_b128},
    {buffer_store_byte, buffer_store_short, buffer_store_dword, buffer_store_dwordx2, buffer_store_dwordx3,
     buffer_store_dwordx4},
    {global_store_byte, global_store_short, global_store_dword, global_store_dwordx2, global_store_dwordx3,
     global_store_dwordx4},
    {flat_store_byte, flat_store_short, flat_store_dword, flat_store_dwordx2, flat_store_dwordx3, flat_store_dwordx4},
    {scratch_store_byte, scratch_store_short, scratch_store_dword, scratch_store_dwordx2, scratch_store_dwordx3,
     scratch_store_dwordx4},
}};

// Gives the opcodes of one atomic operation for each kind of memory.
struct Atomic {
  Op op;
  unsigned width;  // in bits
  Opcode global;
  Opcode flat;
  Opcode lds;
  Opcode lds_returning;
};

// The float minima and maxima are left out, as they treat NaNs in their own way.
constexpr std::array kAtomics = std::to_array<Atomic>({
    {Op::atomic_swap,    32, global_atomic_swap,       flat_atomic_swap,       ds_write_b32, ds_wrxchg_rtn_b32},
    {Op::atomic_swap,    64, global_atomic_swap_x2,    flat_atomic_swap_x2,    ds_write_b64, ds_wrxchg_rtn_b64},
    {Op::atomic_swap_if, 32, global_atomic_cmpswap,    flat_atomic_cmpswap,    ds_cmpst_b32, ds_cmpst_rtn_b32},
    {Op::atomic_swap_if, 64, global_atomic_cmpswap_x2, flat_atomic_cmpswap_x2, ds_cmpst_b64, ds_cmpst_rtn_b64},
    {Op::iadd,           32, global_atomic_add,        flat_atomic_add,        ds_add_u32,   ds_add_rtn_u32},
    {Op::iadd,           64, global_atomic_add_x2,     flat_atomic_add_x2,     ds_add_u64,   ds_add_rtn_u64},
    {Op::umin,           32, global_atomic_umin,       flat_atomic_umin,       ds_min_u32,   ds_min_rtn_u32},
    {Op::umin,           64, global_atomic_umin_x2,    flat_atomic_umin_x2,    ds_min_u64,   ds_min_rtn_u64},
    {Op::umax,           32, global_atomic_umax,       flat_atomic_umax,       ds_max_u32,   ds_max_rtn_u32},
    {Op::umax,           64, global_atomic_umax_x2,    flat_atomic_umax_x2,    ds_max_u64,   ds_max_rtn_u64},
    {Op::smin,           32, global_atomic_smin,       flat_atomic_smin,       ds_min_i32,   ds_min_rtn_i32},
    {Op::smin,           64, global_atomic_smin_x2,    flat_atomic_smin_x2,    ds_min_i64,   ds_min_rtn_i64},
    {Op::smax,           32, global_atomic_smax,       flat_atomic_smax,       ds_max_i32,   ds_max_rtn_i32},
    {Op::smax,           64, global_atomic_smax_x2,    flat_atomic_smax_x2,    ds_max_i64,   ds_max_rtn_i64},
    {Op::iand,           32, global_atomic_and,        flat_atomic_and,        ds_and_b32,   ds_and_rtn_b32},
    {Op::iand,           64, global_atomic_and_x2,     flat_atomic_and_x2,     ds_and_b64,   ds_and_rtn_b64},
    {Op::ior,            32, global_atomic_or,         flat_atomic_or,         ds_or_b32,    ds_or_rtn_b32},
    {Op::ior,            64, global_atomic_or_x2,      flat_atomic_or_x2,      ds_or_b64,    ds_or_rtn_b64},
    {Op::ixor,           32, global_atomic_xor,        flat_atomic_xor,        ds_xor_b32,   ds_xor_rtn_b32},
    {Op::ixor,           64, global_atomic_xor_x2,     flat_atomic_xor_x2,     ds_xor_b64,   ds_xor_rtn_b64},
    {Op::fadd,           32, global_atomic_add_f32,    flat_atomic_add_f32,    ds_add_f32,   ds_add_rtn_f32},
});
// clang-format on

std::optional<Opcode> of_size(const BySize& row, uint32_t bytes) {
  const auto* found = std::ranges::find(kSizes, bytes);
  return found != kSizes.end() ? row[static_cast<size_t>(found - kSizes.begin())] : std::nullopt;
}

}  // namespace

std::optional<Opcode> load_opcode(Path path, uint32_t bytes) {
  return of_size(kLoads[static_cast<size_t>(path)], bytes);
}

std::optional<Opcode> store_opcode(Path path, uint32_t bytes) {
  return of_size(kStores[static_cast<size_t>(path)], bytes);
}

Path path_of(Opcode opcode) {
  size_t path = 0;
  while (kLoads.at(path)[kOneDword] != opcode && kStores[path][kOneDword] != opcode) ++path;
  return static_cast<Path>(path);
}

std::optional<Opcode> atomic_opcode(Path path, Op op, Type type, bool returns, Chip chip) {
  const auto* row =
      std::ranges::find_if(kAtomics, [&](const Atomic& it) { return it.op == op && it.width == bit_width(type); });
  if (row == kAtomics.end()) return std::nullopt;
  if (path == Path::lds) return returns ? row->lds_returning : row->lds;
  const Opcode opcode = path == Path::flat ? row->flat : row->global;
  return exists_on(opcode, chip) ? std::optional(opcode) : std::nullopt;
}

}  // namespace lanewise::rdna
