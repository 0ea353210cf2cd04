#include "target/rdna/isa/waits.h"

#include <algorithm>

#include "support/error.h"
#include "target/rdna/isa/fields.h"

namespace lanewise::rdna {

namespace {

// Says where each counter lies in the immediate of s_waitcnt.
struct WaitFields {
  fields::Field vm_low, vm_high, lgkm, exports;
};

WaitFields wait_fields(const Gpu& gpu) {
  if (gpu.is_gfx11()) return {.vm_low = {10, 6}, .lgkm = {4, 6}, .exports = {0, 3}};
  return {.vm_low = {0, 4}, .vm_high = {14, 2}, .lgkm = {8, 6}, .exports = {4, 3}};
}

}  // namespace

Instruction wait_for(WaitCounts counts, const Gpu& gpu) {
  if (counts.vs != WaitCounts::kAny) {
    if (counts != WaitCounts{.vs = counts.vs}) internal_error("a wait for stores needs an instruction of its own");
    return {.opcode = Opcode::s_waitcnt_vscnt, .sources = {Register::null}, .modifiers = {.immediate = counts.vs}};
  }
  const WaitFields layout = wait_fields(gpu);
  const uint64_t bits = layout.vm_low.of(counts.vm) | layout.vm_high.of(counts.vm >> layout.vm_low.width) |
                        layout.lgkm.of(counts.lgkm) | layout.exports.of(UINT8_MAX);
  return {.opcode = Opcode::s_waitcnt, .modifiers = {.immediate = static_cast<int32_t>(bits)}};
}

std::optional<WaitCounts> counts_of(const Instruction& instruction, const Gpu& gpu) {
  const auto bits = static_cast<uint16_t>(instruction.modifiers.immediate);
  if (instruction.opcode == Opcode::s_waitcnt) {
    const WaitFields layout = wait_fields(gpu);
    const uint32_t vm = layout.vm_low.in(bits) | layout.vm_high.in(bits) << layout.vm_low.width;
    return WaitCounts{.vm = static_cast<uint8_t>(vm), .lgkm = static_cast<uint8_t>(layout.lgkm.in(bits))};
  }
  if (instruction.sources[0] != Register::null) return std::nullopt;
  const auto count = static_cast<uint8_t>(std::min<uint16_t>(bits, WaitCounts::kAny));
  switch (instruction.opcode) {
    case Opcode::s_waitcnt_vmcnt: return WaitCounts{.vm = count};
    case Opcode::s_waitcnt_lgkmcnt: return WaitCounts{.lgkm = count};
    case Opcode::s_waitcnt_vscnt: return WaitCounts{.vs = count};
    default: return std::nullopt;
  }
}

Instruction dependency_wait(const Gpu& gpu) {
  // A field of all ones waits for nothing, so every field is set that way. GFX10.1's value differs because it lacks the
  // field hold_cnt, in bit 7.
  return {.opcode = Opcode::s_waitcnt_depctr, .modifiers = {.immediate = gpu.is_gfx10_1() ? 0xff1f : 0xff9f}};
}

}  // namespace lanewise::rdna
