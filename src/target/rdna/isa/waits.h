// Builds and interprets the wait instructions: s_waitcnt, its variants, and s_waitcnt_depctr.
#pragma once

#include "target/rdna/isa/instruction.h"

namespace lanewise::rdna {

// How many operations may still be outstanding on each counter.
struct WaitCounts {
  static constexpr uint8_t kAny = 63;

  uint8_t vm = kAny;    // vector loads, and atomics with a result
  uint8_t lgkm = kAny;  // LDS, scalar loads and messages
  uint8_t vs = kAny;    // vector stores, and atomics without a result

  bool operator==(const WaitCounts&) const = default;
};

// Returns an s_waitcnt or an s_waitcnt_vscnt. No one instruction waits both for stores and for something else, so
// `counts` must not ask for both.
Instruction wait_for(WaitCounts counts, const Gpu& gpu);
// Returns nothing if the instruction is not a wait with constant counts.
std::optional<WaitCounts> counts_of(const Instruction& instruction, const Gpu& gpu);

// What s_waitcnt_depctr can wait for. Each value is the mask of a field in the instruction's immediate. Clearing that
// field makes it wait until all operations of that kind have finished.
enum class Dependency : uint16_t {
  sa_sdst = 0x0001,  // scalar operations' writes to SGPRs
  va_vcc = 0x0002,   // vector operations' writes to VCC
  vm_vsrc = 0x001c,  // memory operations' reads of their sources
  va_ssrc = 0x0100,  // vector operations' reads of SGPRs
  va_sdst = 0x0e00,  // vector operations' writes to other SGPRs
  va_vdst = 0xf000,  // vector operations' writes to VGPRs
};

// Returns an s_waitcnt_depctr that waits for nothing, to which add_dependency can add.
Instruction dependency_wait(const Gpu& gpu);
inline void add_dependency(Instruction& wait, Dependency dependency) {
  wait.modifiers.immediate &= ~static_cast<int32_t>(dependency);
}
inline bool waits_for(const Instruction& instruction, Dependency dependency) {
  return instruction.opcode == Opcode::s_waitcnt_depctr &&
         (instruction.modifiers.immediate & static_cast<int32_t>(dependency)) == 0;
}

}  // namespace lanewise::rdna
