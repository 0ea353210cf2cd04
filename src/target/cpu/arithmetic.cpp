// Emits arithmetic. Each instruction is computed on whole vectors. If its result is uniform or steps evenly within runs
// of lanes (see LanePattern in analysis/strides.h), the first lane of each run is also computed as a scalar. If that
// pattern is only a guess, a scalar test is emitted that tells at run time whether it holds.

#include "support/bits.h"
#include "target/cpu/emit.h"

namespace lanewise::cpu {
namespace {

// Returns whether this is an iand that gives 0 in each run's first lane, as it does for local_id.x in a workgroup of
// short rows. The runs can then share whatever is computed from that scalar.
bool masks_all_away(const Emitter& emitter, const Instruction& instruction, uint32_t span) {
  if (instruction.op != Op::iand) return false;
  const std::optional<Bits> mask = emitter.function.constant(instruction.operands[1]);
  const LanePattern masked = emitter.uniformity.pattern(instruction.operands[0]);
  return mask && masked.is_certain() && *mask <= low_bits(masked.within(std::min(span, emitter.gang.width)).alignment);
}

class ArithmeticEmitter {
 public:
  ArithmeticEmitter(const Emitter& emitter, const Instruction& instruction)
      : gang_(emitter.gang),
        values_(emitter.values),
        instruction_(instruction),
        operation_{instruction.op, emitter.function.type(instruction.result()),
                   emitter.function.type(instruction.operands[0]), instruction.attributes.exact},
        pattern_(emitter.uniformity.pattern(instruction.result())),
        guess_(emitter.uniformity.guess(instruction.result())),
        starts_at_zero_(masks_all_away(emitter, instruction, pattern_.span)) {}

  Lanes emit() {
    const uint32_t runs = values_.runs_of(instruction_.result());
    Lanes result{.stride = pattern_.stride};
    for (uint32_t run = 0; run < runs; ++run) add_run(result, run, gang_.width / runs);
    if (runs != 0 && !pattern_.is_certain()) {
      for (const Value operand : instruction_.operands) require(result, values_[operand].holds);
    }
    if (result.firsts.size() != 1 || result.holds != nullptr) {
      Codes operands;
      for (const Value operand : instruction_.operands) operands.push_back(values_.vector(operand));
      result.vector = compute(gang_, operation_, operands);
    }
    return result;
  }

 private:
  Code at_lane(uint32_t lane) {
    Codes operands;
    for (const Value operand : instruction_.operands) operands.push_back(values_.lane(values_[operand], lane));
    return compute(gang_, operation_, operands);
  }

  void require(Lanes& result, Code condition) { result.holds = gang_.both(result.holds, condition); }

  // Emits a test that all the lanes of the run have the same quotient, so that their remainders step evenly. The test
  // uses the remainder of the run's first lane, which comes from the same division as that lane's result.
  void require_one_period(Lanes& result, const Lanes& stepping, uint32_t first, uint32_t span) {
    llvm::IRBuilder<>& ir = gang_.ir;
    Code dividend = values_.lane(stepping, first);
    Code divisor = values_.lane(values_[instruction_.operands[1]], first);
    Code rest = compute(gang_, {Op::urem, operation_.result, operation_.source}, {dividend, divisor});
    Code rise = llvm::ConstantInt::get(dividend->getType(), (span - 1) * static_cast<uint64_t>(stepping.stride));
    require(result, ir.CreateICmpULE(dividend, ir.CreateNot(rise)));
    require(result, ir.CreateICmpULT(rise, ir.CreateSub(divisor, rest)));
  }

  void add_run(Lanes& result, uint32_t run, uint32_t span) {
    llvm::IRBuilder<>& ir = gang_.ir;
    const uint32_t first = run * span;
    const uint32_t last = first + span - 1;
    result.firsts.push_back(starts_at_zero_ ? gang_.constant(operation_.result, 0) : at_lane(first));
    if (guess_ == Guess::none) return;

    const size_t index = values_[instruction_.operands[0]].stride != 0 ? 0 : 1;
    const Lanes& stepping = values_[instruction_.operands[index]];
    if (guess_ == Guess::low_bits_clear) {
      Code other = values_.lane(values_[instruction_.operands[1 - index]], first);
      require(result, ir.CreateIsNull(ir.CreateAnd(other, (span - 1) * static_cast<uint64_t>(stepping.stride))));
      return;
    }
    if (instruction_.op == Op::urem || instruction_.op == Op::udiv) {
      require_one_period(result, stepping, first, span);
      return;
    }
    const auto ascends = guess_ == Guess::signed_ends ? llvm::CmpInst::ICMP_SLE : llvm::CmpInst::ICMP_ULE;
    require(result, ir.CreateICmp(ascends, values_.lane(stepping, first), values_.lane(stepping, last)));
    require(result, ir.CreateICmpEQ(at_lane(last), values_.lane({{result.firsts.back()}, result.stride}, span - 1)));
  }

  Gang& gang_;
  Values& values_;
  const Instruction& instruction_;
  Operation operation_;
  LanePattern pattern_;
  Guess guess_;
  bool starts_at_zero_;
};

}  // namespace

void emit_arithmetic(const Emitter& emitter, const Instruction& instruction) {
  emitter.values.define(instruction.result(), ArithmeticEmitter(emitter, instruction).emit());
}

}  // namespace lanewise::cpu
