// Machine instructions on real registers: what the encoder takes and the decoder gives.
//
// Results and sources are in the order of LLVM's syntax, lane masks and carries included; SCC and EXEC are left out
// unless the syntax names them. For memory, the sources are these, and any may be `off`:
//
//   SMEM                    base, offset register
//   DS                      address, data, second data
//   MUBUF                   address, descriptor, scalar offset, data
//   FLAT, GLOBAL, SCRATCH   address, scalar address, data
//
// An atomic that returns a value has it as its result, and the encoder then sets GLC. MUBUF has one field for the
// result and the data, so there they must be the same register. MUBUF's and FLAT's compare-and-swap take the new value
// and then the expected one in a single operand. ds_cmpst takes the expected value and then the new one, on GFX11 too,
// whose hardware and syntax have them the other way round.
//
// v_cmpx has no result. v_swap_b32 writes its source too. The constant of v_fmaak, v_fmamk and s_setreg_imm32_b32 is a
// source. The register of s_cmpk, s_setreg and s_waitcnt_vscnt is a source. v_permlane16 has FI and BOUND_CTRL in
// bits 0 and 1 of op_sel. A packed operation needs op_sel_hi set for each source whose high half it is to use.
#pragma once

#include <optional>
#include <vector>

#include "target/rdna/isa/opcode.h"
#include "target/rdna/isa/operand.h"

namespace lanewise::rdna {

// Data-parallel primitives (DPP) make an instruction read its first source from another lane.
struct Dpp {
  uint16_t control = 0;  // the hardware's dpp_ctrl
  uint8_t row_mask = 0xf;
  uint8_t bank_mask = 0xf;
  bool bound_control = false;  // a lane with no source lane reads 0 instead of being disabled
  bool fetch_inactive = false;
  std::optional<uint32_t> lanes_of_8;  // DPP8, in place of the control and masks: 3 bits for each lane of eight

  bool operator==(const Dpp&) const = default;
};

// Sub-dword addressing (SDWA) lets a GFX10 instruction select bytes and halves of its operands.
struct Sdwa {
  // Names the part of a register that an SDWA instruction reads or writes.
  enum class Part : uint8_t { byte0, byte1, byte2, byte3, word0, word1, dword };
  // Says what an SDWA instruction does with the bits of its result register that are outside the selected part.
  enum class Unused : uint8_t { pad, sign_extend, preserve };

  Part result = Part::dword;
  Unused unused = Unused::pad;  // what becomes of the result's other bits
  std::array<Part, 2> sources = {Part::dword, Part::dword};
  uint8_t sign_extend = 0;  // one bit for each source

  bool operator==(const Sdwa&) const = default;
};

// What MUBUF's address holds, unless it is `off`.
enum class BufferAddress : uint8_t { offset, index, index_and_offset };

// Holds all of an instruction's fields other than its opcode and operands.
struct Modifiers {
  // These masks have one bit for each source. Bit 3 of op_sel is for the result. In VOP3P, `abs` holds neg_hi, except
  // for v_fma_mix.
  uint8_t neg = 0;
  uint8_t abs = 0;
  uint8_t op_sel = 0;
  uint8_t op_sel_hi = 0;
  uint8_t omod = 0;
  bool clamp = false;
  bool glc = false;
  bool slc = false;
  bool dlc = false;
  std::optional<Dpp> dpp;
  // This holds a memory offset, the two 8-bit offsets of a paired DS access, or the immediate of SOPP and SOPK. For a
  // branch in Code, it holds the index of the target block.
  int32_t immediate = 0;
  std::optional<Sdwa> sdwa;
  BufferAddress buffer_address = BufferAddress::offset;
  // This marks the s_add_u32 after an s_getpc_b64. The assembler adds the distance to the kernel's constants to that
  // instruction's second source.
  bool addresses_constants = false;
  // These keep an encoding that is not the shortest: VOP3, or a literal for a value that has an inline form.
  bool force_vop3 = false;
  uint8_t force_literal = 0;  // one bit for each source

  bool operator==(const Modifiers&) const = default;
};

struct Instruction {
  Opcode opcode{};
  std::array<Operand, 2> results{};
  std::array<Operand, 4> sources{};
  Modifiers modifiers;

  bool operator==(const Instruction&) const = default;
};

// Returns a source's exact type. It differs from the opcode table's for a lane mask, which has the wave's width, and
// for some addresses and the sources of v_fma_mix, which depend on the other operands and the modifiers.
DataType source_type(const Instruction& instruction, uint32_t index, const Gpu& gpu);

// A kernel before assembly. Control falls from a block into the next. Branches come only at a block's end.
struct Code {
  std::vector<std::vector<Instruction>> blocks;
};

}  // namespace lanewise::rdna
