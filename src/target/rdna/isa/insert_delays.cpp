// GFX11 no longer switches waves by itself when a vector operation needs an unfinished result: the pipeline stalls.
// s_delay_alu says in advance which earlier operation the next one needs, and can say the same for one a little later:
//
//   v_mul_f32 v0, v1, v2        v_mul_f32 v0, v1, v2
//                               s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
//   v_add_f32 v0, v0, v3   ->   v_add_f32 v0, v0, v3
//   v_max_f32 v0, v0, v4        v_max_f32 v0, v0, v4
//
// A missing or needless hint costs only time, so each block is taken alone.

#include "target/rdna/isa/accesses.h"
#include "target/rdna/isa/fields.h"
#include "target/rdna/isa/passes.h"
#include "target/rdna/isa/timing.h"

namespace lanewise::rdna {

namespace {

constexpr fields::Field kFirstHint{0, 4};
constexpr fields::Field kSkip{4, 3};
constexpr fields::Field kSecondHint{7, 4};
constexpr size_t kLongestSkip = 5;

// The last few operations of the ordinary or the transcendental unit, each of which finishes them in order.
class Unit {
 public:
  Unit(uint32_t first_hint, size_t depth) : first_hint_(first_hint), depth_(depth) {}

  // Returns the s_delay_alu code that names the latest unfinished operation whose result is among `reads`, or 0 if
  // there is none. Advances the cycle count `now` to when that result is ready.
  uint32_t wait_for(const RegisterRanges& reads, uint32_t& now) const {
    for (size_t age = 0; age < depth_; ++age) {
      const Operation& operation = recent_[age];
      const auto is_read = [&](RegisterRange range) { return reads.overlap(range); };
      if (operation.done <= now || std::ranges::none_of(operation.writes, is_read)) continue;
      now = operation.done;
      return first_hint_ + static_cast<uint32_t>(age);
    }
    return 0;
  }

  void start(const RegisterRanges& writes, uint32_t done) {
    std::shift_right(recent_.begin(), recent_.end(), 1);
    recent_[0] = {writes, done};
  }

 private:
  // Records a recent ALU instruction whose result a later one may have to wait for.
  struct Operation {
    RegisterRanges writes;
    uint32_t done = 0;  // the cycle at which its result is ready
  };
  uint32_t first_hint_;
  size_t depth_;
  std::array<Operation, 4> recent_{};  // the latest first
};

// Collects a block's instructions, with the s_delay_alu hints between them.
class HintedBlock {
 public:
  void add(const Instruction& instruction) { instructions_.push_back(instruction); }

  // Records a hint for the instruction that will be added next.
  void hint(uint32_t hint) {
    if (hint == 0) return;
    if (const size_t skip = instructions_.size() - open_ - 1; is_open_ && skip <= kLongestSkip) {
      instructions_[open_].modifiers.immediate |= static_cast<int32_t>(kSkip.of(skip) | kSecondHint.of(hint));
      is_open_ = false;
      return;
    }
    open_ = instructions_.size();
    is_open_ = true;
    add({.opcode = Opcode::s_delay_alu, .modifiers = {.immediate = static_cast<int32_t>(kFirstHint.of(hint))}});
  }

  std::vector<Instruction> take() { return std::move(instructions_); }

 private:
  std::vector<Instruction> instructions_;
  size_t open_ = 0;  // an s_delay_alu with room for a second hint
  bool is_open_ = false;
};

std::vector<Instruction> with_hints(const std::vector<Instruction>& block, const Gpu& gpu) {
  HintedBlock hinted;
  Unit ordinary(1, 4);
  Unit transcendental(5, 3);
  uint32_t now = 0;
  for (const Instruction& instruction : block) {
    const Format format = info(instruction.opcode).format;
    const Timing timing = timing_of(instruction.opcode, gpu);
    if (is_valu(format)) {
      const Accesses accesses(instruction, gpu);
      hinted.hint(transcendental.wait_for(accesses.reads, now));
      hinted.hint(ordinary.wait_for(accesses.reads, now));
      (has(instruction.opcode, Trait::transcendental) ? transcendental : ordinary)
          .start(accesses.writes, now + timing.latency);
    }
    const bool waits_for_both_units = format >= Format::ds || waits_for(instruction, Dependency::va_vdst);
    now += waits_for_both_units ? timing_of(Opcode::v_rcp_f64, gpu).latency : timing.issue;
    hinted.add(instruction);
  }
  return hinted.take();
}

}  // namespace

void insert_delays(Code& code, const Gpu& gpu) {
  if (!gpu.is_gfx11()) return;
  for (std::vector<Instruction>& block : code.blocks) block = with_hints(block, gpu);
}

}  // namespace lanewise::rdna
