// Avoids GFX10.1's hazards. Most are writes that overtake an earlier instruction's read.

#include "target/rdna/isa/dataflow.h"
#include "target/rdna/isa/hazards.h"
#include "target/rdna/isa/waits.h"

namespace lanewise::rdna {

namespace {

// Tracks the GFX10.1 hazards that earlier instructions have begun, and inserts a fix before one would complete.
class Hazards {
 public:
  explicit Hazards(const Gpu& gpu) : gpu_(gpu) {}

  void visit(const Instruction& instruction, Edits& edits) {
    const Accesses accesses(instruction, gpu_);
    const Step step{instruction, info(instruction.opcode).format, scalars_in(accesses.reads),
                    scalars_in(accesses.writes)};
    while (const std::optional<Instruction> fix = fix_for(step)) {
      edits.insert(*fix);
      note({*fix, info(fix->opcode).format});
    }
    note(step);
  }

  void leave_block(Edits& /*edits*/) {}

  bool merge(const Hazards& other) {
    const Open before = open_;
    open_.read_by_load |= other.open_.read_by_load;
    open_.read_by_store |= other.open_.read_by_store;
    open_.read_by_lds |= other.open_.read_by_lds;
    open_.read_by_scalar_load |= other.open_.read_by_scalar_load;
    open_.after_cmpx |= other.open_.after_cmpx;
    open_.exec_was_read |= other.open_.exec_was_read;
    open_.last_access |= other.open_.last_access;
    open_.access_before_branch |= other.open_.access_before_branch;
    return open_ != before;
  }

 private:
  // Holds an instruction with the scalar registers that it reads and writes.
  struct Step {
    const Instruction& instruction;
    Format format;
    ScalarSet reads;
    ScalarSet writes;
  };

  static constexpr uint32_t kLds = 1;
  static constexpr uint32_t kVmem = 2;
  static uint32_t memory_kind(Format format) {
    if (format == Format::ds) return kLds;
    return is_vmem(format) && format != Format::flat ? kVmem : 0;
  }

  Instruction wait_on(Dependency dependency) const {
    Instruction wait = dependency_wait(gpu_);
    add_dependency(wait, dependency);
    return wait;
  }

  std::optional<Instruction> fix_for(const Step& step) const {
    if (is_valu(step.format)) {
      if (open_.after_cmpx && spacer_for_permlane(step.instruction)) return spacer_for_permlane(step.instruction);
      // SMEMtoVectorWriteHazard: a vector operation overwrites an SGPR that a scalar load may not have read yet.
      if ((step.writes & open_.read_by_scalar_load).any())
        return Instruction{Opcode::s_mov_b32, {Register::null}, {Operand::constant(0)}};
      // VcmpxExecWARHazard: a vector operation writes EXEC after another kind of instruction has read it.
      if (open_.exec_was_read && (step.writes & scalars_in(kExec)).any()) return wait_on(Dependency::sa_sdst);
      return std::nullopt;
    }
    // VMEMtoScalarWriteHazard: scalar code overwrites a register that a memory access may not have read yet.
    if ((step.writes & (open_.read_by_load | open_.read_by_store | open_.read_by_lds)).any())
      return wait_on(Dependency::vm_vsrc);
    // LdsBranchVmemWARHazard: a branch lies between an LDS access and a vector memory access, in either order.
    if (const uint32_t kind = memory_kind(step.format); kind != 0 && (open_.access_before_branch & ~kind) != 0)
      return wait_for({.vs = 0}, gpu_);
    return std::nullopt;
  }

  void note(const Step& step) {
    if (is_valu(step.format)) return note_vector(step);
    if (step.format >= Format::ds) return note_memory(step);
    if ((step.reads & scalars_in(kExec)).any()) open_.exec_was_read = true;
    if (step.format == Format::smem)
      open_.read_by_scalar_load |= step.reads;
    else if (const std::optional<WaitCounts> counts = counts_of(step.instruction, gpu_))
      note_wait(*counts);
    else if (step.format == Format::sopp)
      note_program_control(step.instruction);
    else
      open_.read_by_scalar_load.reset();
  }

  void note_vector(const Step& step) {
    if (step.instruction.opcode == Opcode::v_nop) return;
    forget_memory_reads();
    open_.after_cmpx = (step.writes & scalars_in(kExec)).any();
    const auto& results = info(step.instruction.opcode).results;
    const bool writes_mask = open_.after_cmpx || results[0] == DataType::mask || results[1] == DataType::mask;
    if (writes_mask && step.writes.any()) open_.exec_was_read = false;
  }

  void note_memory(const Step& step) {
    const ScalarSet reads = step.reads | scalars_in(kExec);
    if (step.format == Format::ds || step.format == Format::flat) open_.read_by_lds |= reads;
    if (is_vmem(step.format))
      (step.instruction.results[0].is_off() ? open_.read_by_store : open_.read_by_load) |= reads;
    open_.exec_was_read = true;
    const uint32_t kind = memory_kind(step.format);
    if (info(step.instruction.opcode).sources[0] == DataType::none) {
      // This is a cache invalidation. It may start LdsBranchVmemWARHazard but is not known to end it, so the earlier
      // access is still remembered.
      open_.last_access |= kind;
    } else if (kind != 0) {
      open_.last_access = kind;
      open_.access_before_branch = 0;
    }
  }

  void note_wait(WaitCounts counts) {
    if (counts.vm == 0) open_.read_by_load.reset();
    if (counts.lgkm == 0) open_.read_by_lds = open_.read_by_scalar_load = {};
    if (counts.vs == 0) {
      open_.read_by_store.reset();
      open_.last_access = open_.access_before_branch = 0;
    }
  }

  void note_program_control(const Instruction& instruction) {
    if (has(instruction.opcode, Trait::branches)) open_.access_before_branch |= open_.last_access;
    if (waits_for(instruction, Dependency::vm_vsrc)) forget_memory_reads();
    if (waits_for(instruction, Dependency::sa_sdst)) open_.exec_was_read = false;
  }

  void forget_memory_reads() { open_.read_by_load = open_.read_by_store = open_.read_by_lds = {}; }

  // What earlier instructions have done that a later one could turn into a hazard.
  struct Open {
    ScalarSet read_by_load;
    ScalarSet read_by_store;
    ScalarSet read_by_lds;
    ScalarSet read_by_scalar_load;
    bool after_cmpx = false;
    bool exec_was_read = false;  // by something other than a vector operation
    uint32_t last_access = 0;    // kLds, kVmem, or both where paths differ
    uint32_t access_before_branch = 0;

    bool operator==(const Open&) const = default;
  };

  Gpu gpu_;
  Open open_;
};

}  // namespace

void fix_gfx10_1_hazards(Code& code, const Gpu& gpu) { rewrite_forwards(code, Hazards(gpu)); }

}  // namespace lanewise::rdna
