// Avoids GFX11's hazards. Most are reads that get a stale value from the forwarding network. Each hazard has a class
// that remembers the earlier instructions that could still cause it. Distances are counted in vector operations.

#include "target/rdna/isa/dataflow.h"
#include "target/rdna/isa/hazards.h"
#include "target/rdna/isa/waits.h"

namespace lanewise::rdna {

namespace {

template <class Item>
bool unite(std::vector<Item>& items, const std::vector<Item>& others) {
  const size_t before = items.size();
  for (const Item& other : others)
    if (std::ranges::find(items, other) == items.end()) items.push_back(other);
  return items.size() != before;
}

bool unite(ScalarSet& set, const ScalarSet& other) {
  const bool grows = (other & ~set).any();
  set |= other;
  return grows;
}

bool overwrites(const RegisterRanges& writes, RegisterRange range) {
  return std::ranges::any_of(writes, [&](RegisterRange write) { return write.covers(range); });
}

// VALUTransUseHazard: a transcendental's result is read before six operations, or two transcendentals, have passed.
class TransUse {
 public:
  bool strikes(const RegisterRanges& reads) const {
    return std::ranges::any_of(results_, [&](const Result& result) { return reads.overlap(result.registers); });
  }

  void note_vector(Opcode opcode, const RegisterRanges& writes) {
    const bool is_transcendental = has(opcode, Trait::transcendental);
    for (Result& result : results_) {
      ++result.distance;
      if (is_transcendental) ++result.transcendentals;
    }
    std::erase_if(results_, [](const Result& result) { return result.distance == 6 || result.transcendentals == 2; });
    if (is_transcendental) results_.push_back({*writes.begin()});
  }

  void clear() { results_.clear(); }
  bool merge(const TransUse& other) { return unite(results_, other.results_); }

 private:
  // Records a recent result of a transcendental instruction.
  struct Result {
    RegisterRange registers;
    uint8_t distance = 0;  // in VALU instructions since then
    uint8_t transcendentals = 0;
    bool operator==(const Result&) const = default;
  };
  std::vector<Result> results_;
};

// VALUPartialForwardingHazard: an operation reads two VGPRs that were written on either side of a scalar write of EXEC,
// with fewer than three operations between the writes and fewer than five since.
class PartialForwarding {
 public:
  bool strikes(const RegisterRanges& reads) const {
    return std::ranges::any_of(
        pairs_, [&](const Pair& pair) { return reads.overlap(pair.before) && reads.overlap(pair.after); });
  }

  void note_vector(const RegisterRanges& writes) {
    for (Pair& pair : pairs_) ++pair.distance;
    std::erase_if(pairs_, [&](const Pair& pair) {
      return pair.distance == 5 || overwrites(writes, pair.before) || overwrites(writes, pair.after);
    });
    for (Write& earlier : writes_) {
      ++earlier.distance;
      if (!earlier.precedes_exec_write || overwrites(writes, earlier.registers)) continue;
      for (const RegisterRange range : writes)
        if (range.is_vector()) pairs_.push_back({earlier.registers, range});
    }
    std::erase_if(writes_,
                  [&](const Write& write) { return write.distance == 3 || overwrites(writes, write.registers); });
    for (const RegisterRange range : writes)
      if (range.is_vector()) writes_.push_back({range});
  }

  void note_exec_write() {
    for (Write& write : writes_) write.precedes_exec_write = true;
  }

  void clear() {
    writes_.clear();
    pairs_.clear();
  }

  bool merge(const PartialForwarding& other) {
    const bool writes_grew = unite(writes_, other.writes_);
    return unite(pairs_, other.pairs_) || writes_grew;
  }

 private:
  // Records a recent write of VGPRs, which may become the first of a Pair.
  struct Write {
    RegisterRange registers;
    uint8_t distance = 0;  // in VALU instructions since then
    bool precedes_exec_write = false;
    bool operator==(const Write&) const = default;
  };
  // Records VGPRs that were written before and after a write to EXEC. One instruction must not read both too soon.
  struct Pair {
    RegisterRange before;
    RegisterRange after;
    uint8_t distance = 0;
    bool operator==(const Pair&) const = default;
  };
  std::vector<Write> writes_;
  std::vector<Pair> pairs_;
};

// VALUMaskWriteHazard: a vector operation reads SGPRs as its lane mask, and they are overwritten before any vector
// operation has read another SGPR. An instruction that then reads them needs a wait to see the new value.
class MaskWrite {
 public:
  void add_waits(const ScalarSet& reads, Instruction& wait) const {
    if ((reads & by_scalar_).any()) add_dependency(wait, Dependency::sa_sdst);
    const ScalarSet stale = reads & by_vector_;
    if (stale.none()) return;
    if ((stale & scalars_in(kVcc)).any()) add_dependency(wait, Dependency::va_vcc);
    if ((stale & ~scalars_in(kVcc)).any()) add_dependency(wait, Dependency::va_sdst);
  }

  void note_scalar(const ScalarSet& writes) {
    by_scalar_ |= writes & mask_;
    mask_ &= ~writes;
  }

  void note_vector(const Instruction& instruction, const ScalarSet& reads, const ScalarSet& writes) {
    const bool reads_sgprs = (reads & ~scalars_in(kExec)).any();
    if (reads_sgprs) mask_.reset();
    by_vector_ |= writes & mask_;
    mask_ &= ~writes;
    if (has(instruction.opcode, Trait::reads_vcc)) mask_ = scalars_in(kVcc);
    if (reads_sgprs && info(instruction.opcode).sources[2] == DataType::mask) {
      const uint32_t first = number_of(instruction.sources[2].reg());
      if (first < kVcc.end) mask_.set(first).set(first + 1);
    }
  }

  void note_wait(const Instruction& wait) {
    if (waits_for(wait, Dependency::sa_sdst)) by_scalar_.reset();
    if (waits_for(wait, Dependency::va_vcc)) by_vector_ &= ~scalars_in(kVcc);
    if (waits_for(wait, Dependency::va_sdst)) by_vector_ &= scalars_in(kVcc);
  }

  void drain_vector_unit() { by_vector_.reset(); }
  void drain_sgpr_writes() { by_scalar_ = by_vector_ = {}; }

  bool merge(const MaskWrite& other) {
    const std::array grew = {unite(mask_, other.mask_), unite(by_scalar_, other.by_scalar_),
                             unite(by_vector_, other.by_vector_)};
    return std::ranges::any_of(grew, std::identity());
  }

 private:
  ScalarSet mask_;
  ScalarSet by_scalar_;  // the mask's registers that a scalar operation has rewritten
  ScalarSet by_vector_;
};

// Tracks the GFX11 hazards that earlier instructions have begun, and inserts a fix before one would complete.
class Hazards {
 public:
  explicit Hazards(const Gpu& gpu) : gpu_(gpu) {}

  void visit(const Instruction& instruction, Edits& edits) {
    if (const auto spacer = after_cmpx_ ? spacer_for_permlane(instruction) : std::nullopt) {
      step(*spacer, edits);
      edits.insert(*spacer);
    }
    step(instruction, edits);
  }

  void leave_block(Edits& /*edits*/) {}

  bool merge(const Hazards& other) {
    const std::array grew = {trans_use_.merge(other.trans_use_), forwarding_.merge(other.forwarding_),
                             mask_write_.merge(other.mask_write_), other.after_cmpx_ && !after_cmpx_};
    after_cmpx_ |= other.after_cmpx_;
    return std::ranges::any_of(grew, std::identity());
  }

 private:
  void step(const Instruction& instruction, Edits& edits) {
    const Format format = info(instruction.opcode).format;
    if (instruction.opcode == Opcode::s_waitcnt_depctr) return note_wait(instruction);
    // The hardware makes a memory access wait for all earlier writes to the kinds of register that it can read, which
    // ends the hazards on those registers.
    if (info(instruction.opcode).sources[0] != DataType::none) {
      if (format == Format::smem || is_vmem(format)) mask_write_.drain_sgpr_writes();
      if (format == Format::ds || is_vmem(format)) drain_vector_unit();
    }
    if (!is_valu(format) && !(is_salu(format) && gpu_.is_wave64())) return;

    const Accesses accesses(instruction, gpu_);
    Instruction wait = dependency_wait(gpu_);
    const int32_t nothing = wait.modifiers.immediate;
    if (is_valu(format) && (trans_use_.strikes(accesses.reads) || forwarding_.strikes(accesses.reads)))
      add_dependency(wait, Dependency::va_vdst);
    if (gpu_.is_wave64()) mask_write_.add_waits(scalars_in(accesses.reads), wait);
    if (wait.modifiers.immediate != nothing) {
      edits.insert(wait);
      note_wait(wait);
    }
    if (is_salu(format))
      note_scalar(accesses);
    else if (instruction.opcode != Opcode::v_nop)
      note_vector(instruction, accesses);
  }

  void note_scalar(const Accesses& accesses) {
    if (accesses.writes.overlap(kExec)) forwarding_.note_exec_write();
    mask_write_.note_scalar(scalars_in(accesses.writes));
  }

  void note_vector(const Instruction& instruction, const Accesses& accesses) {
    after_cmpx_ = accesses.writes.overlap(kExec);
    trans_use_.note_vector(instruction.opcode, accesses.writes);
    if (!gpu_.is_wave64()) return;
    forwarding_.note_vector(accesses.writes);
    mask_write_.note_vector(instruction, scalars_in(accesses.reads), scalars_in(accesses.writes));
  }

  void note_wait(const Instruction& wait) {
    mask_write_.note_wait(wait);
    if (waits_for(wait, Dependency::va_vdst)) drain_vector_unit();
  }

  void drain_vector_unit() {
    trans_use_.clear();
    forwarding_.clear();
    mask_write_.drain_vector_unit();
  }

  Gpu gpu_;
  TransUse trans_use_;
  PartialForwarding forwarding_;
  MaskWrite mask_write_;
  bool after_cmpx_ = false;
};

}  // namespace

void fix_gfx11_hazards(Code& code, const Gpu& gpu) { rewrite_forwards(code, Hazards(gpu)); }

}  // namespace lanewise::rdna
