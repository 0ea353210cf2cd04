#include "target/rdna/isa/instruction.h"

namespace lanewise::rdna {

DataType source_type(const Instruction& instruction, uint32_t index, const Gpu& gpu) {
  const OpcodeInfo& opcode = info(instruction.opcode);
  if (index == 0) {
    if (opcode.format == Format::global && !instruction.sources[1].is_off()) return DataType::b32;
    if (opcode.format == Format::mubuf && instruction.modifiers.buffer_address == BufferAddress::index_and_offset)
      return DataType::b64;
  }
  if (is_mixed_precision(instruction.opcode) && (instruction.modifiers.op_sel_hi >> index & 1) != 0)
    return DataType::f16x2;  // op_sel picks either half of the 32 bits, even if they are a literal
  return resolve_mask(opcode.sources[index], gpu);
}

}  // namespace lanewise::rdna
