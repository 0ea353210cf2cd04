#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "backend/rdna/isa/gpu.h"

namespace lanewise::rdna {

// Named as LLVM names them for gfx1030, without _e32, _e64 or _dpp.
enum class Opcode : uint16_t {
#define OPCODE(name, ...) name,
#include "backend/rdna/isa/opcodes.def"
#undef OPCODE
};

// An opcode's shortest encoding. VOP1, VOP2 and VOPC have a VOP3 form too.
enum class Format : uint8_t {
  sop1, sop2, sopk, sopc, sopp, smem, vop1, vop2, vopc, vop3, vop3p, ds, mubuf, flat, global, scratch,
};

// `mask` is a lane mask. From b96 up, only memory operations have them.
enum class DataType : uint8_t { none, b16, b32, b64, b96, b128, b256, b512, f16, f32, f64, mask };

enum class Trait : uint16_t {
  commutative = 1 << 0,  // in its first two sources
  writes_scc = 1 << 1,
  reads_scc = 1 << 2,
  writes_exec = 1 << 3,  // without naming it
  accumulates = 1 << 4,  // reads its first result's register, as v_fmac_f32 and v_writelane_b32 do
  transcendental = 1 << 5,
  loads = 1 << 6,  // an atomic both loads and stores
  stores = 1 << 7,
  branches = 1 << 8,
};

struct OpcodeInfo {
  Format format;
  std::array<DataType, 2> results;
  std::array<DataType, 4> sources;
  Trait traits;
};

const OpcodeInfo& info(Opcode opcode);
bool has(Opcode opcode, Trait trait);
bool exists_on(Opcode opcode, Chip chip);
std::string_view name_of(Opcode opcode, Chip chip);

// In registers.
uint32_t size_of(DataType type, const Gpu& gpu);
// Whether a source of this type can have these bits with no literal.
bool is_inline_constant(uint64_t bits, DataType type, const Gpu& gpu);

}  // namespace lanewise::rdna
