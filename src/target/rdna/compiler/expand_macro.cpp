// Expands the macros (see Macro in selected.h), which run with every lane active. An inactive lane of an allocated VGPR
// may hold a value of another control-flow path, so until EXEC is restored the expansions write only the VGPRs that are
// reserved for them (see Frame in passes.h).

#include <algorithm>

#include "ir/evaluate.h"
#include "support/bits.h"
#include "target/rdna/compiler/passes.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;

// These are control codes, the row size and row masks for DPP, which lets an instruction read another lane's value.
constexpr uint16_t kSameLane = 0xe4;
constexpr uint16_t kRowShiftRight = 0x110;
constexpr uint32_t kRowLanes = 16;
constexpr uint8_t kLowHalf = 0x3;
constexpr uint8_t kHighHalf = 0xc;

Operand number(uint64_t bits) { return Operand::constant(bits); }

// Gives the instruction with which a reduction or a scan combines two lanes.
struct Combiner {
  Op op;
  Type type;
  Opcode opcode;  // for an i64, the opcode for each half, or the comparison that is true if the first operand wins
};

constexpr std::array kCombiners = std::to_array<Combiner>({
    {Op::iadd, Type::i32, v_add_nc_u32}, {Op::imul, Type::i32, v_mul_lo_u32}, {Op::umin, Type::i32, v_min_u32},
    {Op::umax, Type::i32, v_max_u32},    {Op::smin, Type::i32, v_min_i32},    {Op::smax, Type::i32, v_max_i32},
    {Op::iand, Type::i32, v_and_b32},    {Op::ior, Type::i32, v_or_b32},      {Op::ixor, Type::i32, v_xor_b32},
    {Op::iadd, Type::i64, v_add_co_u32}, {Op::imul, Type::i64, v_mul_hi_u32}, {Op::umin, Type::i64, v_cmp_lt_u64},
    {Op::umax, Type::i64, v_cmp_gt_u64}, {Op::smin, Type::i64, v_cmp_lt_i64}, {Op::smax, Type::i64, v_cmp_gt_i64},
    {Op::iand, Type::i64, v_and_b32},    {Op::ior, Type::i64, v_or_b32},      {Op::ixor, Type::i64, v_xor_b32},
    {Op::fadd, Type::f16, v_add_f16},    {Op::fmul, Type::f16, v_mul_f16},    {Op::fmin, Type::f16, v_min_f16},
    {Op::fmax, Type::f16, v_max_f16},    {Op::fadd, Type::f32, v_add_f32},    {Op::fmul, Type::f32, v_mul_f32},
    {Op::fmin, Type::f32, v_min_f32},    {Op::fmax, Type::f32, v_max_f32},    {Op::fadd, Type::f64, v_add_f64},
    {Op::fmul, Type::f64, v_mul_f64},    {Op::fmin, Type::f64, v_min_f64},    {Op::fmax, Type::f64, v_max_f64},
});

// Expands the macro for a reduction or a scan into cross-lane instructions.
class LaneCombiner {
 public:
  LaneCombiner(const Selected& selected, const Frame& frame, const machine::Instruction& macro,
               std::vector<Instruction>& out)
      : gpu_(selected.gpu),
        macro_(macro),
        what_(selected.detail_of(macro).combination),
        out_(out),
        words_(static_cast<uint32_t>(macro.sources.size())),
        opcode_(std::ranges::find(kCombiners, std::pair(what_.combiner, what_.type),
                                  [](const Combiner& row) { return std::pair(row.op, row.type); })
                    ->opcode),
        total_(frame.whole_wave),
        other_(frame.whole_wave + words_),
        saved_exec_(register_of(macro.results[words_])),
        carry_(register_of(macro.results[words_ + 1])),
        one_lane_(register_of(macro.results[words_ + 2])) {}

  void expand() {
    out_.push_back({opcode_for(MaskOp::s_or_saveexec, gpu_), {saved_exec_}, {all_lanes()}});
    for_words([&](uint32_t i) {
      return Instruction{v_cndmask_b32, {total_ + i}, {identity(i), register_of(macro_.sources[i]), saved_exec_}};
    });
    what_.op == Op::reduce || what_.op == Op::reduce_cluster ? reduce() : scan();
    if (what_.op == Op::exclusive_scan) shift_total_into_other();
    set_exec(saved_exec_);
    const Register answer = what_.op == Op::exclusive_scan ? other_ : total_;
    for_words([&](uint32_t i) {
      const Register result = register_of(macro_.results[i]);
      return is_vgpr(result) ? Instruction{v_mov_b32, {result}, {answer + i}}
                             : Instruction{v_readlane_b32, {result}, {answer + i, number(0)}};
    });
  }

 private:
  void for_words(const std::invocable<uint32_t> auto& make) {
    for (uint32_t i = 0; i < words_; ++i) out_.push_back(make(i));
  }

  Operand all_lanes() const { return number(low_bits(gpu_.wave_size)); }
  Operand identity(uint32_t word) const {
    return number((identity_of(what_.combiner, what_.type).value_or(0) >> (32 * word)) & low_bits(32));
  }
  void set_exec(Operand lanes) { out_.push_back({opcode_for(MaskOp::s_mov, gpu_), {Register::exec}, {lanes}}); }
  // Makes exactly these lanes active. EXEC is written 32 bits at a time, since a literal has only 32 bits.
  void enable(uint64_t lanes) {
    for (uint32_t half = 0; half < gpu_.mask_size(); ++half)
      out_.push_back({s_mov_b32, {Register::exec + half}, {number((lanes >> (32 * half)) & low_bits(32))}});
  }

  bool works_by_word() const { return info(opcode_).format == Format::vop2; }

  void multiply_wide(Register with) {
    const Register part = other_ + 1;
    out_.push_back({v_mul_lo_u32, {part}, {with + 1, total_}});
    out_.push_back({v_mul_lo_u32, {total_ + 1}, {with, total_ + 1}});
    out_.push_back({v_add_nc_u32, {total_ + 1}, {part, total_ + 1}});
    out_.push_back({v_mul_hi_u32, {part}, {with, total_}});
    out_.push_back({v_add_nc_u32, {total_ + 1}, {part, total_ + 1}});
    out_.push_back({v_mul_lo_u32, {total_}, {with, total_}});
  }

  // Combines `with` into the running total.
  void combine(Register with) {
    if (works_by_word()) {
      for_words([&](uint32_t i) { return Instruction{opcode_, {total_ + i}, {with + i, total_ + i}}; });
    } else if (what_.type != Type::i64) {
      out_.push_back({opcode_, {total_}, {with, total_}});
    } else if (what_.combiner == Op::iadd) {
      out_.push_back({v_add_co_u32, {total_, carry_}, {with, total_}});
      out_.push_back({v_add_co_ci_u32, {total_ + 1, Register::null}, {with + 1, total_ + 1, carry_}});
    } else if (what_.combiner == Op::imul) {
      multiply_wide(with);
    } else {
      out_.push_back({opcode_, {carry_}, {total_, with}});
      for_words([&](uint32_t i) { return Instruction{v_cndmask_b32, {total_ + i}, {with + i, total_ + i, carry_}}; });
    }
  }

  // Moves the total into `other_` by DPP. A lane that has no source lane ends up with the identity.
  void move_by_dpp(uint16_t control, bool reaches_all) {
    const bool zero_serves = identity(0) == number(0) && identity(words_ - 1) == number(0);
    if (!reaches_all && !zero_serves)
      for_words([&](uint32_t i) { return Instruction{v_mov_b32, {other_ + i}, {identity(i)}}; });
    const Modifiers modifiers{.dpp = Dpp{.control = control, .bound_control = zero_serves}};
    for_words([&](uint32_t i) { return Instruction{v_mov_b32, {other_ + i}, {total_ + i}, modifiers}; });
  }

  void combine_by_dpp(uint16_t control, bool reaches_all) {
    if (works_by_word()) {
      for_words([&](uint32_t i) {
        return Instruction{opcode_, {total_ + i}, {total_ + i, total_ + i}, {.dpp = Dpp{control}}};
      });
      return;
    }
    move_by_dpp(control, reaches_all);
    combine(other_);
  }

  // Lanes form rows of 16, and rows form pairs. This gives each lane, in `other_`, the total from the last lane of the
  // other row of its pair.
  void fetch_other_row() {
    const Operand last = number(low_bits(32));
    for_words([&](uint32_t i) { return Instruction{v_permlanex16_b32, {other_ + i}, {total_ + i, last, last}}; });
  }

  void read_lane(uint32_t lane) {
    for_words([&](uint32_t i) { return Instruction{v_readlane_b32, {one_lane_ + i}, {total_ + i, number(lane)}}; });
  }

  // Combines the totals of each cluster of lanes. If the cluster is a whole wave64, only the low 32 lanes get the right
  // result, which is enough because it is then read from lane 0.
  void reduce() {
    for (uint32_t distance = 1; distance < std::min(what_.cluster, kRowLanes); distance *= 2)
      combine_by_dpp(static_cast<uint16_t>(kRowXorMask + distance), true);
    if (what_.cluster > kRowLanes) {
      fetch_other_row();
      combine(other_);
    }
    if (what_.cluster > 2 * kRowLanes) {
      read_lane(2 * kRowLanes);
      combine(one_lane_);
    }
  }

  void scan() {
    for (uint32_t distance = 1; distance < kRowLanes; distance *= 2)
      combine_by_dpp(static_cast<uint16_t>(kRowShiftRight + distance), false);
    fetch_other_row();
    enable(0xffff0000ffff0000);
    combine(other_);
    if (!gpu_.is_wave64()) return;
    read_lane((2 * kRowLanes) - 1);
    enable(0xffffffff00000000);
    combine(one_lane_);
  }

  // Gives each lane, in `other_`, the total of the lane below it, which turns an inclusive scan into an exclusive one.
  // DPP shifts only within a row of 16 lanes, so the first lane of each later row is filled in separately.
  void shift_total_into_other() {
    set_exec(all_lanes());
    move_by_dpp(kRowShiftRight + 1, false);
    for (uint32_t lane = kRowLanes; lane < gpu_.wave_size; lane += kRowLanes) {
      read_lane(lane - 1);
      for_words([&](uint32_t i) { return Instruction{v_writelane_b32, {other_ + i}, {one_lane_ + i, number(lane)}}; });
    }
  }

  const Gpu& gpu_;
  const machine::Instruction& macro_;
  const LaneCombination& what_;
  std::vector<Instruction>& out_;
  uint32_t words_;
  Opcode opcode_;
  Register total_;
  Register other_;
  Register saved_exec_;
  Register carry_;
  Register one_lane_;
};

// Copies `value` to `frame.whole_wave` with the two halves of the wave64 exchanged. GFX10 has no instruction for that,
// so it goes through shared VGPRs, in which lanes i and i + 32 have the same storage.
void swap_halves(const Gpu& gpu, const Frame& frame, Register value, std::vector<Instruction>& out) {
  if (gpu.is_gfx11()) {
    out.push_back({v_permlane64_b32, {frame.whole_wave}, {value}});
    return;
  }
  const auto move_rows = [&](uint8_t rows, Register to, Register from) {
    out.push_back({v_mov_b32, {to}, {from}, {.dpp = Dpp{.control = kSameLane, .row_mask = rows}}});
  };
  move_rows(kLowHalf, frame.shared, value);
  move_rows(kHighHalf, frame.shared + 1, value);
  move_rows(kLowHalf, frame.whole_wave, frame.shared + 1);
  move_rows(kHighHalf, frame.whole_wave, frame.shared);
}

void shuffle_halves(const Gpu& gpu, const Frame& frame, const machine::Instruction& macro,
                    std::vector<Instruction>& out) {
  const auto source = [&](size_t index) { return register_of(macro.sources[index]); };
  const auto [address, value, from_own_half, stays] = std::array{source(0), source(1), source(2), source(3)};
  const Register saved_exec = register_of(macro.results[1]);
  out.push_back({opcode_for(MaskOp::s_or_saveexec, gpu), {saved_exec}, {number(low_bits(gpu.wave_size))}});
  swap_halves(gpu, frame, value, out);
  out.push_back({ds_bpermute_b32, {frame.whole_wave}, {address, frame.whole_wave}});
  out.push_back({opcode_for(MaskOp::s_mov, gpu), {Register::exec}, {saved_exec}});
  out.push_back({v_cndmask_b32, {register_of(macro.result())}, {frame.whole_wave, from_own_half, stays}});
}

}  // namespace

void expand_macro(const Selected& selected, const Frame& frame, const machine::Instruction& macro,
                  std::vector<Instruction>& out) {
  if (static_cast<Macro>(macro.opcode) == Macro::combine_lanes) {
    LaneCombiner(selected, frame, macro, out).expand();
  } else {
    shuffle_halves(selected.gpu, frame, macro, out);
  }
}

}  // namespace lanewise::rdna
