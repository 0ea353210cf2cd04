#include "target/rdna/simulator/hazards.h"

#include <algorithm>

#include "target/rdna/simulator/semantics.h"
#include "target/rdna/simulator/waits.h"

namespace lanewise::rdna::sim {
namespace {

// The fields of s_waitcnt_depctr, as masks.
enum class Dependency : uint16_t { sa_sdst = 0x1, va_vcc = 0x2, vm_vsrc = 0x1c, va_sdst = 0xe00, va_vdst = 0xf000 };

bool waits_for(const Step& step, Dependency dependency) {
  return step.opcode() == Opcode::s_waitcnt_depctr && (step.modifiers().immediate & static_cast<int>(dependency)) == 0;
}

bool is_vector_access(const Step& step) {
  return step.format == Format::ds || (is_vmem(step.format) && step.semantics->memory.bytes != 0);
}

// A memory instruction implicitly waits for all VGPR writes.
bool drains_valu(const Step& step) { return is_vector_access(step) || waits_for(step, Dependency::va_vdst); }

class VmemToScalarWrite : public HazardRule {
 public:
  explicit VmemToScalarWrite(const Gpu& gpu) : gpu_(gpu) {}

  void check(const Step& step) override {
    if (is_vector_access(step)) {
      const RegisterSet scalars = (step.reads & ~kAllVgprs) | kExec;
      if (step.format == Format::ds || step.format == Format::flat) lds_ |= scalars;
      if (step.format != Format::ds) (step.result().is_off() ? stores_ : loads_) |= scalars;
      is_armed_ = true;
    } else if (is_armed_) {
      check_armed(step);
    }
  }

 private:
  void check_armed(const Step& step) {
    const bool waits_for_all = step.opcode() == Opcode::s_waitcnt && step.modifiers().immediate == 0;
    if (is_valu(step.format) || waits_for(step, Dependency::vm_vsrc) || waits_for_all) {
      loads_ = stores_ = lds_ = {};
      is_armed_ = false;
    } else if (const std::optional<WaitCounts> counts = wait_counts(step, gpu_)) {
      if (counts->vm == 0) loads_.reset();
      if (counts->vs == 0) stores_.reset();
      if (counts->lgkm == 0) lds_.reset();
    } else {
      // The implicit write of EXEC by s_and_saveexec and its relatives is not reported. Mesa treats it as a hazard, but
      // LLVM does not, and the simulator must accept LLVM's code.
      const RegisterSet named = has(step.opcode(), Trait::writes_exec) ? step.writes & ~kExec : step.writes;
      if (const RegisterSet clash = named & (loads_ | stores_ | lds_); clash.any())
        object("VMEMtoScalarWriteHazard: a memory operation may not have read {} yet", name_of_first(clash));
    }
  }

  Gpu gpu_;
  RegisterSet loads_, stores_, lds_;
  bool is_armed_ = false;
};

class SmemToVectorWrite : public HazardRule {
 public:
  explicit SmemToVectorWrite(const Gpu& gpu) : gpu_(gpu) {}

  void check(const Step& step) override {
    if (step.format == Format::smem) {
      unread_ |= step.reads;
    } else if (is_valu(step.format)) {
      if (overlap(step.writes, unread_))
        object("SMEMtoVectorWriteHazard: a scalar load may not have read {} yet", name_of_first(step.writes & unread_));
    } else if (const std::optional<WaitCounts> counts = wait_counts(step, gpu_)) {
      if (counts->lgkm == 0) unread_.reset();
    } else if (is_salu(step.format)) {
      unread_.reset();
    }
  }

 private:
  Gpu gpu_;
  RegisterSet unread_;
};

class VcmpxPermlane : public HazardRule {
 public:
  void check(const Step& step) override {
    const Opcode opcode = step.opcode();
    if (!is_valu(step.format) || opcode == Opcode::v_nop) return;
    if (follows_cmpx_ && (opcode == Opcode::v_permlane16_b32 || opcode == Opcode::v_permlanex16_b32 ||
                          opcode == Opcode::v_permlane64_b32))
      object("VcmpxPermlaneHazard: the previous VALU instruction was a comparison into exec");
    follows_cmpx_ = step.format == Format::vopc && overlap(step.writes, kExec);
  }

 private:
  bool follows_cmpx_ = false;
};

class VcmpxExecWar : public HazardRule {
 public:
  void check(const Step& step) override {
    if (!is_valu(step.format)) {
      if (waits_for(step, Dependency::sa_sdst)) reader_ = nullptr;
      if (is_vector_access(step) || overlap(step.reads, kExec)) reader_ = &step;
    } else if (reader_ != nullptr) {
      if (overlap(step.writes, kExec))
        object("VcmpxExecWARHazard: the instruction at {:#x} may not have read exec yet", reader_->address);
      const auto is_scalar = [](const Operand& result) { return result.is_register() && !result.is_vgpr(); };
      if (std::ranges::any_of(step.instruction.results, is_scalar)) reader_ = nullptr;
    }
  }

 private:
  const Step* reader_ = nullptr;
};

class LdsBranchVmemWar : public HazardRule {
 public:
  void check(const Step& step) override {
    if (has(step.opcode(), Trait::branches)) has_branched_ = true;
    if (step.opcode() == Opcode::s_waitcnt_vscnt && step.modifiers().immediate == 0) access_ = nullptr;
    if (!is_vector_access(step) || step.format == Format::flat) return;
    if (access_ != nullptr && has_branched_ && (access_->format == Format::ds) != (step.format == Format::ds))
      object("LdsBranchVmemWARHazard: only a branch separates this from the access at {:#x}", access_->address);
    access_ = &step;
    has_branched_ = false;
  }

 private:
  const Step* access_ = nullptr;
  bool has_branched_ = false;
};

class FpAtomicToDenormMode : public HazardRule {
 public:
  explicit FpAtomicToDenormMode(const Gpu& gpu) : gpu_(gpu) {}

  void check(const Step& step) override {
    if (is_vmem(step.format) && step.semantics->memory.is_float) {
      states_left_ = 3;
    } else if (states_left_ > 0) {
      if (step.opcode() == Opcode::s_denorm_mode)
        object("FPAtomicToDenormModeHazard: fewer than three wait states have passed since a float atomic");
      states_left_ -= step.opcode() == Opcode::s_nop ? (step.modifiers().immediate & 0xf) + 1 : 1;
      if (is_valu(step.format) || wait_counts(step, gpu_)) states_left_ = 0;
    }
  }

 private:
  Gpu gpu_;
  int states_left_ = 0;
};

class ValuTransUse : public HazardRule {
 public:
  void check(const Step& step) override {
    if (drains_valu(step)) recent_ = {};
    if (!is_valu(step.format)) return;
    for (const Result& result : recent_)
      if (result.step != nullptr && valus_ - result.valus < kSafeValus && overlap(step.reads, result.step->writes))
        object("VALUTransUseHazard: {} is read too soon after the transcendental at {:#x}",
               name_of_first(step.reads & result.step->writes), result.step->address);
    ++valus_;
    if (has(step.opcode(), Trait::transcendental)) recent_ = {Result{&step, valus_}, recent_[0]};
  }

 private:
  static constexpr uint64_t kSafeValus = 6;

  // Records a recent transcendental instruction, and the count of VALU instructions at that time.
  struct Result {
    const Step* step = nullptr;
    uint64_t valus = 0;
  };
  std::array<Result, 2> recent_{};  // a result is safe once two later transcendentals have issued
  uint64_t valus_ = 0;
};

// Detects a vector instruction that reads two recently written VGPRs, where a scalar instruction wrote EXEC between the
// two writes.
class ValuPartialForwarding : public HazardRule {
 public:
  void check(const Step& step) override {
    if (drains_valu(step)) {
      depth_ = 0;
    } else if (is_valu(step.format)) {
      if (depth_ > 1 && history_[depth_ - 1].exec_writes != history_[0].exec_writes) check_sources(step);
      std::shift_right(history_.begin(), history_.end(), 1);
      history_[0] = {&step, exec_writes_};
      depth_ = std::min(depth_ + 1, history_.size());
    } else if (is_salu(step.format) && overlap(step.writes, kExec)) {
      ++exec_writes_;
    }
  }

 private:
  // These are the most VALU instructions between the two writes, and between the second write and the read.
  static constexpr size_t kWriteGap = 2;
  static constexpr size_t kReadGap = 4;

  void check_sources(const Step& step) const {
    std::array<bool, kReadGap + kWriteGap + 2> feeds{};
    RegisterSet unexplained = step.reads & kAllVgprs;
    for (size_t age = 0; age < depth_; ++age) {
      feeds[age] = overlap(history_[age].step->writes, unexplained);
      unexplained &= ~history_[age].step->writes;
    }
    for (size_t b = 0; b <= kReadGap; ++b)
      for (size_t a = b + 1; a <= b + 1 + kWriteGap; ++a)
        if (feeds[a] && feeds[b] && history_[a].exec_writes != history_[b].exec_writes)
          object("VALUPartialForwardingHazard: exec changed between the writes of its sources at {:#x} and {:#x}",
                 history_[a].step->address, history_[b].step->address);
  }

  // Records a recent VALU instruction.
  struct Valu {
    const Step* step = nullptr;
    uint64_t exec_writes = 0;  // how many scalar writes of EXEC came before it
  };
  std::array<Valu, kReadGap + kWriteGap + 2> history_{};  // the latest first
  size_t depth_ = 0;
  uint64_t exec_writes_ = 0;
};

class ValuMaskWrite : public HazardRule {
 public:
  void check(const Step& step) override {
    const bool is_vector = is_valu(step.format);
    if (!is_vector && !is_salu(step.format)) return expire(step);
    if (const RegisterSet clash = step.reads & (by_salu_ | by_valu_); clash.any())
      object("VALUMaskWriteHazard: {} was a lane mask, and is read too soon after a {} instruction rewrote it",
             name_of_first(clash), overlap(clash, by_salu_) ? "SALU" : "VALU");
    // Once a vector instruction reads any SGPR, the lane masks that earlier ones read can no longer cause the hazard.
    if (is_vector && overlap(step.reads, sgprs_)) masks_.reset();
    (is_vector ? by_valu_ : by_salu_) |= step.writes & masks_;
    masks_ = (masks_ & ~step.writes) | (step.lane_masks & sgprs_);
  }

 private:
  void expire(const Step& step) {
    // These instructions read SGPRs only after all earlier writes to them have finished.
    const bool reads_sgprs = step.format == Format::smem || (is_vmem(step.format) && is_vector_access(step));
    if (reads_sgprs || waits_for(step, Dependency::sa_sdst)) by_salu_.reset();
    if (reads_sgprs || drains_valu(step)) by_valu_.reset();
    if (waits_for(step, Dependency::va_sdst)) by_valu_ &= kVcc;
    if (waits_for(step, Dependency::va_vcc)) by_valu_ &= ~kVcc;
  }

  const RegisterSet sgprs_ = ~kAllVgprs & ~kExec;
  RegisterSet masks_;
  RegisterSet by_salu_, by_valu_;  // masks that have been rewritten
};

class DeallocationNop : public HazardRule {
 public:
  void check(const Step& step) override {
    if (step.opcode() == Opcode::s_sendmsg && step.modifiers().immediate == kDeallocateVgprs && !follows_nop_)
      object("the message that frees the VGPRs needs an s_nop before it");
    follows_nop_ = step.opcode() == Opcode::s_nop;
  }

 private:
  static constexpr int32_t kDeallocateVgprs = 3;
  bool follows_nop_ = false;
};

}  // namespace

std::string forbidden_form(const Instruction& instruction, const Gpu& gpu) {
  if (!gpu.is_gfx10_1()) return {};
  const int32_t immediate = instruction.modifiers.immediate;
  if (has(instruction.opcode, Trait::branches) && immediate == 0x3f) return "Offset3fBug: the branch's offset is 0x3f";
  if (instruction.opcode == Opcode::s_inst_prefetch) return "InstFwdPrefetchBug: this may hang";
  return {};
}

std::vector<std::unique_ptr<HazardRule>> hazard_rules(const Gpu& gpu) {
  std::vector<std::unique_ptr<HazardRule>> rules;
  if (gpu.is_gfx10_1()) {
    rules.push_back(std::make_unique<VmemToScalarWrite>(gpu));
    rules.push_back(std::make_unique<SmemToVectorWrite>(gpu));
    rules.push_back(std::make_unique<VcmpxExecWar>());
    rules.push_back(std::make_unique<LdsBranchVmemWar>());
  }
  if (gpu.generation() != Generation::gfx10_3) rules.push_back(std::make_unique<VcmpxPermlane>());
  if (gpu.is_gfx11()) {
    rules.push_back(std::make_unique<ValuTransUse>());
    rules.push_back(std::make_unique<DeallocationNop>());
  } else {
    rules.push_back(std::make_unique<FpAtomicToDenormMode>(gpu));
  }
  if (gpu.is_gfx11() && gpu.is_wave64()) {
    rules.push_back(std::make_unique<ValuPartialForwarding>());
    rules.push_back(std::make_unique<ValuMaskWrite>());
  }
  return rules;
}

}  // namespace lanewise::rdna::sim
