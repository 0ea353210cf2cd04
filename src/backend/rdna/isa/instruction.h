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
// An atomic that returns a value has it as its result. MUBUF has one field for both, so there they must be equal.
#pragma once

#include <optional>
#include <vector>

#include "backend/rdna/isa/opcode.h"
#include "backend/rdna/isa/operand.h"

namespace lanewise::rdna {

// Makes the first source come from another lane.
struct Dpp {
  uint16_t control = 0;  // the hardware's dpp_ctrl
  uint8_t row_mask = 0xf;
  uint8_t bank_mask = 0xf;
  bool bound_control = false;  // a lane with no source reads 0, and is not disabled
  bool fetch_inactive = false;

  bool operator==(const Dpp&) const = default;
};

struct Modifiers {
  // One bit for each source. Bit 3 of op_sel is for the result.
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
  // A memory offset; both offsets of a paired DS access, as its 16 bits hold them; or the immediate of SOPP and SOPK.
  // For a branch in Code, the index of a block.
  int32_t immediate = 0;

  bool operator==(const Modifiers&) const = default;
};

struct Instruction {
  Opcode opcode{};
  std::array<Operand, 2> results{};
  std::array<Operand, 4> sources{};
  Modifiers modifiers;
};

// A kernel before assembly. Control falls from a block into the next. Branches come only at a block's end.
struct Code {
  std::vector<std::vector<Instruction>> blocks;
};

}  // namespace lanewise::rdna
