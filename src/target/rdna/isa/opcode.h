#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "target/rdna/isa/gpu.h"

namespace lanewise::rdna {

// Opcodes are named as LLVM names them for gfx1030, without _e32, _e64 or _dpp.
enum class Opcode : uint16_t {
#define OPCODE(name, ...) name,
#include "target/rdna/isa/opcodes.def"
#undef OPCODE
};

inline constexpr size_t kOpcodeCount = 0
#define OPCODE(...) +1  // NOLINT(bugprone-macro-parentheses): a term of the sum
#include "target/rdna/isa/opcodes.def"
#undef OPCODE
    ;

// An opcode's shortest encoding. VOP1, VOP2 and VOPC have a VOP3 form too.
enum class Format : uint8_t {
  sop1,
  sop2,
  sopk,
  sopc,
  sopp,
  smem,
  vop1,
  vop2,
  vopc,
  vop3,
  vop3p,
  ds,
  mubuf,
  flat,
  global,
  scratch,
};

// `mask` is a lane mask. Only memory operations have the types b96 to b512. Two packed integers are a b32.
enum class DataType : uint8_t { none, b16, b32, b64, b96, b128, b256, b512, f16, f32, f64, mask, f16x2 };

// Names the flags that describe how an opcode behaves.
enum class Trait : uint16_t {
  commutative = 1 << 0,  // in its first two sources
  writes_scc = 1 << 1,
  reads_scc = 1 << 2,
  writes_exec = 1 << 3,  // writes EXEC without naming it as a result
  accumulates = 1 << 4,  // reads its first result's register, as v_fmac_f32 and v_writelane_b32 do
  transcendental = 1 << 5,
  loads = 1 << 6,  // an atomic both loads and stores
  stores = 1 << 7,
  branches = 1 << 8,
  reads_vcc = 1 << 9,   // reads VCC without naming it as a source
  paired = 1 << 10,     // a DS access with two offsets
  indexed = 1 << 11,    // M0 is added to a register's number
  jumps = 1 << 12,      // to an address in registers
  saturates = 1 << 13,  // an integer operation that `clamp` applies to
};

struct OpcodeInfo {
  Format format;
  std::array<DataType, 2> results;
  std::array<DataType, 4> sources;
  Trait traits;
  std::array<int16_t, kGenerationCount> numbers;  // the opcode's number in each generation; negative if that lacks it
};

extern const std::array<OpcodeInfo, kOpcodeCount> kOpcodeInfos;

inline const OpcodeInfo& info(Opcode opcode) { return kOpcodeInfos[static_cast<size_t>(opcode)]; }
inline bool has(Opcode opcode, Trait trait) {
  return (static_cast<uint16_t>(info(opcode).traits) & static_cast<uint16_t>(trait)) != 0;
}
inline bool exists_on(Opcode opcode, Chip chip) {
  return info(opcode).numbers[static_cast<size_t>(info(chip).generation)] >= 0;
}
std::string_view name_of(Opcode opcode, Chip chip);

constexpr bool is_salu(Format format) { return format <= Format::sopc; }
constexpr bool is_valu(Format format) { return format >= Format::vop1 && format <= Format::vop3p; }
constexpr bool is_vmem(Format format) { return format >= Format::mubuf; }

inline bool is_atomic(Opcode opcode) { return has(opcode, Trait::loads) && has(opcode, Trait::stores); }
constexpr bool is_permlane16(Opcode opcode) {
  return opcode == Opcode::v_permlane16_b32 || opcode == Opcode::v_permlanex16_b32;
}
constexpr bool is_mixed_precision(Opcode opcode) {
  return opcode == Opcode::v_fma_mix_f32 || opcode == Opcode::v_fma_mixlo_f16 || opcode == Opcode::v_fma_mixhi_f16;
}

constexpr bool is_16_bit(DataType type) { return type == DataType::b16 || type == DataType::f16; }
constexpr bool is_float(DataType type) {
  return type == DataType::f16 || type == DataType::f32 || type == DataType::f64 || type == DataType::f16x2;
}
inline DataType resolve_mask(DataType type, const Gpu& gpu) {
  if (type != DataType::mask) return type;
  return gpu.is_wave64() ? DataType::b64 : DataType::b32;
}

// Returns the number of registers that a value of this type takes.
inline uint32_t size_of(DataType type, const Gpu& gpu) {
  static constexpr std::array<uint8_t, 13> kSizes = {0, 1, 1, 2, 3, 4, 8, 16, 1, 1, 2, 0, 1};
  return kSizes[static_cast<size_t>(resolve_mask(type, gpu))];
}
// Tells whether a source of this type can hold these bits without a literal.
bool is_inline_constant(uint64_t bits, DataType type, const Gpu& gpu);

}  // namespace lanewise::rdna
