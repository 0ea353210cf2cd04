// Branches, barriers, waits and the hardware's own registers.

#include <atomic>

#include "target/rdna/simulator/semantics.h"
#include "target/rdna/simulator/wave.h"

namespace lanewise::rdna::sim {
namespace {

using enum Opcode;

template <class F>
Semantics branch_if(F) {
  return {[](Wave& wave, const Step& step) {
    if (F()(wave)) wave.pc += 4 * sign_extend(step.modifiers().immediate, 16);
  }};
}

void jump(Wave& wave, const Step& step) {
  const uint64_t target = wave.read(step.source(0), 2);
  wave.write(step.result(), wave.program.device_address() + wave.pc, 2);
  wave.pc = target - wave.program.device_address();
}

void arrive_at_barrier(Wave& wave, const Step&) {
  wave.state = Wave::State::at_barrier;
  if (wave.shared.visibility) wave.shared.visibility->arrive(wave.index, wave.waits);
}

// Runs a real fence on the host, because other workgroups run on other threads and the host's CPU could otherwise let a
// load overtake a store.
void fence(Wave&, const Step&) { std::atomic_thread_fence(std::memory_order_seq_cst); }

void wait_for_counter(Wave& wave, const Step& step) {
  if (step.source(0) != Register::null) object("a wait whose count is in a register is not modelled");
  fence(wave, step);
}

template <class T>
void set_field(T& bits, uint32_t first, uint32_t count, uint64_t value) {
  const uint64_t mask = low_bits(count) << first;
  bits = static_cast<T>((bits & ~mask) | (value << first & mask));
}

// Decodes the immediate of s_getreg and s_setreg, which names a hardware register and a range of its bits.
struct HardwareField {
  // Gives the numbers by which s_getreg and s_setreg name the simulated hardware registers.
  enum class Id : uint8_t { mode = 1, memory_bases = 15, flat_scratch_low = 20, flat_scratch_high = 21 };

  explicit HardwareField(const Step& step)
      : id(static_cast<Id>(field(step.modifiers().immediate, 0, 6))),
        first(field(step.modifiers().immediate, 6, 5)),
        count(std::min(field(step.modifiers().immediate, 11, 5) + 1, 32 - first)) {}

  Id id;
  uint32_t first;
  uint32_t count;
};

uint64_t hardware_register(const Wave& wave, HardwareField::Id id) {
  switch (id) {
    case HardwareField::Id::mode: return wave.mode.bits;
    case HardwareField::Id::memory_bases: return kPrivateAperture >> 48 | kSharedAperture >> 32;
    case HardwareField::Id::flat_scratch_low: return wave.flat_scratch;
    case HardwareField::Id::flat_scratch_high: return wave.flat_scratch >> 32;
  }
  object("this hardware register is not modelled");
}

void get_register(Wave& wave, const Step& step) {
  const HardwareField part(step);
  wave.write(step.result(), field(hardware_register(wave, part.id), part.first, part.count));
}

void set_register(Wave& wave, const Step& step) {
  const HardwareField part(step);
  const uint64_t value = wave.read(step.source(0));
  if (part.id == HardwareField::Id::mode) return set_field(wave.mode.bits, part.first, part.count, value);
  const bool is_high = part.id == HardwareField::Id::flat_scratch_high;
  if (wave.gpu().is_gfx11() || (!is_high && part.id != HardwareField::Id::flat_scratch_low))
    object("this hardware register is read-only, or not modelled");
  set_field(wave.flat_scratch, part.first + (is_high ? 32 : 0), part.count, value);
}

}  // namespace

void add_control(SemanticsTable& table) {
  table.add({
      {s_branch, branch_if([](const Wave&) { return true; })},
      {s_cbranch_scc0, branch_if([](const Wave& wave) { return !wave.scc; })},
      {s_cbranch_scc1, branch_if([](const Wave& wave) { return wave.scc; })},
      {s_cbranch_vccz, branch_if([](const Wave& wave) { return wave.read_mask(Register::vcc) == 0; })},
      {s_cbranch_vccnz, branch_if([](const Wave& wave) { return wave.read_mask(Register::vcc) != 0; })},
      {s_cbranch_execz, branch_if([](const Wave& wave) { return wave.exec() == 0; })},
      {s_cbranch_execnz, branch_if([](const Wave& wave) { return wave.exec() != 0; })},
      {s_getpc_b64,
       {[](Wave& wave, const Step& step) { wave.write(step.result(), wave.program.device_address() + wave.pc, 2); }}},
      {s_setpc_b64, {jump}},
      {s_swappc_b64, {jump}},
      {s_endpgm, {[](Wave& wave, const Step&) { wave.state = Wave::State::ended; }}},
      {s_sleep, {[](Wave& wave, const Step&) { wave.state = Wave::State::sleeping; }}},
      {s_barrier, {arrive_at_barrier}},
      {s_trap, {[](Wave&, const Step&) { object("the kernel trapped"); }}},
      {s_code_end, {[](Wave&, const Step&) { object("control ran into the padding after the code"); }}},
      {s_getreg_b32, {get_register}},
      {s_setreg_b32, {set_register}},
      {s_setreg_imm32_b32, {set_register}},
      {s_round_mode,
       {[](Wave& wave, const Step& step) { set_field(wave.mode.bits, 0, 4, step.modifiers().immediate); }}},
      {s_denorm_mode,
       {[](Wave& wave, const Step& step) { set_field(wave.mode.bits, 4, 4, step.modifiers().immediate); }}},
      {s_waitcnt_vscnt, {wait_for_counter}},
      {s_waitcnt_vmcnt, {wait_for_counter}},
      {s_waitcnt_lgkmcnt, {wait_for_counter}},
      {buffer_gl0_inv, {fence}},
      {buffer_gl1_inv, {fence}},
  });
  // These opcodes do nothing when they are executed. They affect only the checks for waits and hazards, or the caches
  // and timing, which are not simulated.
  for (const Opcode opcode : {s_nop, v_nop, s_waitcnt, s_waitcnt_depctr, s_sendmsg, s_setprio, s_clause, s_delay_alu,
                              s_inst_prefetch, s_icache_inv, s_dcache_inv, s_gl1_inv})
    table[opcode] = {[](Wave&, const Step&) {}};
}

}  // namespace lanewise::rdna::sim
