// Waits for loads. A counter says only how many operations are outstanding, so a register is ready once the counter is
// no more than the number of operations that were issued after its load and are sure to finish after it:
//
//   global_load_dword v0, ...        global_load_dword v0, ...
//   global_load_dword v1, ...   ->   global_load_dword v1, ...
//                                    s_waitcnt vmcnt(1)
//   v_not_b32 v0, v0                 v_not_b32 v0, v0
//
// Vector loads finish in order, and so do LDS operations. Scalar loads and FLAT do not, so they need a count of zero
// and add nothing to the counts of others.

#include "target/rdna/isa/accesses.h"
#include "target/rdna/isa/dataflow.h"
#include "target/rdna/isa/passes.h"

namespace lanewise::rdna {

namespace {

constexpr uint8_t kAny = WaitCounts::kAny;

// What may be outstanding on vmcnt or on lgkmcnt.
class Counter {
 public:
  Counter() { counts_.fill(kAny); }

  bool is_busy() const { return is_busy_; }
  bool keeps_order() const { return !has_flat_; }

  uint8_t count_for(const RegisterRanges& ranges) const {
    uint8_t count = kAny;
    if (!is_busy_) return count;
    for (const RegisterRange range : ranges)
      for (uint32_t reg = range.first; reg < range.end; ++reg) count = std::min(count, counts_[reg]);
    return count;
  }

  void issue_in_order(const RegisterRanges& results) {
    // Each pending VGPR now has one more operation behind its load, so it is ready at a count that is one higher. SGPRs
    // are left alone, because scalar loads finish out of order and always need a count of zero.
    if (is_busy_ && keeps_order())
      for (uint32_t reg = kFirstVgpr; reg < kRegisterNumbers; ++reg) counts_[reg] += counts_[reg] < kAny - 1 ? 1 : 0;
    issue(results);
  }

  void issue_flat(const RegisterRanges& results) {
    has_flat_ = true;
    issue(results);
  }

  void issue(const RegisterRanges& results) {
    is_busy_ = true;
    for (const RegisterRange range : results) std::fill(counts_.begin() + range.first, counts_.begin() + range.end, 0);
  }

  void wait(uint8_t count) {
    if (count == kAny) return;
    for (uint8_t& needed : counts_) needed = needed >= count ? kAny : needed;
    if (count == 0) is_busy_ = has_flat_ = false;
  }

  bool merge(const Counter& other) {
    if (!other.is_busy_) return false;
    const Counter before = *this;
    for (uint32_t reg = 0; reg < kRegisterNumbers; ++reg)
      counts_[reg] = std::min(before.counts_[reg], other.counts_[reg]);
    is_busy_ = true;
    has_flat_ |= other.has_flat_;
    return *this != before;
  }

  bool operator==(const Counter&) const = default;

 private:
  std::array<uint8_t, kRegisterNumbers> counts_;  // the count at which each register is ready
  bool is_busy_ = false;
  bool has_flat_ = false;
};

// Tracks the memory operations that may be unfinished, and inserts the waits that an instruction needs.
class Outstanding {
 public:
  explicit Outstanding(const Gpu& gpu) : gpu_(gpu) {}

  void visit(const Instruction& instruction, Edits& edits) {
    const Format format = info(instruction.opcode).format;
    if (format == Format::sopp || format == Format::sopk) {
      if (const std::optional<WaitCounts> counts = counts_of(instruction, gpu_)) {
        require(*counts);
        edits.remove();
        return;
      }
    }
    if (format != Format::smem && format < Format::ds && !vm_.is_busy() && !lgkm_.is_busy()) return wait(edits);

    const Accesses accesses(instruction, gpu_);
    require({.vm = vm_.count_for(accesses.reads), .lgkm = lgkm_.count_for(accesses.reads)});
    // An instruction must also wait before it overwrites the result of a pending load, unless it is itself a load that
    // is sure to finish after that one.
    if (!is_vmem(format) || format == Format::flat || !vm_.keeps_order())
      require({.vm = vm_.count_for(accesses.writes)});
    if (format != Format::ds || !lgkm_.keeps_order()) require({.lgkm = lgkm_.count_for(accesses.writes)});
    wait(edits);
    issue(instruction, accesses.writes);
  }

  void leave_block(Edits& edits) { wait(edits); }

  bool merge(const Outstanding& other) {
    const bool vm_grew = vm_.merge(other.vm_);
    const bool lgkm_grew = lgkm_.merge(other.lgkm_);
    const bool stores_grew = other.has_stores_ && !has_stores_;
    has_stores_ |= other.has_stores_;
    return vm_grew || lgkm_grew || stores_grew;
  }

 private:
  void require(WaitCounts counts) {
    if (vm_.is_busy()) required_.vm = std::min(required_.vm, counts.vm);
    if (lgkm_.is_busy()) required_.lgkm = std::min(required_.lgkm, counts.lgkm);
    if (has_stores_) required_.vs = std::min(required_.vs, counts.vs);
  }

  void wait(Edits& edits) {
    if (required_ == WaitCounts{}) return;
    if (required_.vm != kAny || required_.lgkm != kAny)
      edits.insert(wait_for({.vm = required_.vm, .lgkm = required_.lgkm}, gpu_));
    if (required_.vs != kAny) edits.insert(wait_for({.vs = required_.vs}, gpu_));
    vm_.wait(required_.vm);
    lgkm_.wait(required_.lgkm);
    if (required_.vs == 0) has_stores_ = false;
    required_ = {};
  }

  void issue(const Instruction& instruction, const RegisterRanges& results) {
    const Format format = info(instruction.opcode).format;
    if (format == Format::smem) lgkm_.issue(results);
    if (format == Format::ds) lgkm_.issue_in_order(results);
    if (format == Format::flat) lgkm_.issue_flat(results);
    if (!is_vmem(format)) return;
    if (instruction.results[0].is_off())
      has_stores_ |= has(instruction.opcode, Trait::stores);
    else if (format == Format::flat)
      vm_.issue_flat(results);
    else
      vm_.issue_in_order(results);
  }

  Gpu gpu_;
  Counter vm_;
  Counter lgkm_;
  bool has_stores_ = false;
  WaitCounts required_;  // the wait that must come before the next instruction
};

}  // namespace

void insert_waits(Code& code, const Gpu& gpu) { rewrite_forwards(code, Outstanding(gpu)); }

}  // namespace lanewise::rdna
