// Emits the operations across lanes. A gang holds a whole number of the plan's subgroups.

#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "ir/evaluate.h"
#include "target/cpu/emit.h"

namespace lanewise::cpu {
namespace {

// A shuffle uses the processor's permutes if a subgroup fills at most this many registers. For a larger subgroup, a
// gather from the stack is faster.
constexpr uint32_t kMostPermutedRegisters = 4;
// NEON's `tbl` picks bytes from up to four registers at once, so it serves a subgroup of up to two such tables.
constexpr uint32_t kTableLanes = 16;
constexpr uint32_t kMostTables = 2;

class CrossLaneEmitter {
 public:
  CrossLaneEmitter(const Emitter& emitter, const Instruction& instruction)
      : gang_(emitter.gang),
        ir_(emitter.gang.ir),
        values_(emitter.values),
        instruction_(instruction),
        type_(emitter.function.type(instruction.result())),
        size_(emitter.gang.plan.subgroup_size) {}

  Lanes emit() {
    const Attributes& attributes = instruction_.attributes;
    const Combiner combiner(gang_, attributes.combiner, type_, size_);
    switch (instruction_.op) {
      case Op::elect: return elect();
      case Op::vote_any: return from_ballot(operand(), [&](Code bits) { return ir_.CreateIsNotNull(bits); });
      case Op::vote_all:
        return from_ballot(ir_.CreateNot(operand()), [&](Code bits) { return ir_.CreateIsNull(bits); });
      case Op::ballot: return from_ballot(operand(), [&](Code bits) { return word_of(bits, attributes.index); });
      case Op::broadcast_first: return broadcast_first();
      case Op::shuffle: return shuffle();
      case Op::shuffle_xor: return {.vector = permute(ir_.CreateXor(lane_numbers(), source_in_subgroup()))};
      case Op::reduce: {
        Code totals = combiner.reduce(operand());
        return each_subgroup([&](uint32_t first) { return element(totals, ir_.getInt32(first / size_)); });
      }
      case Op::reduce_cluster: {
        const uint32_t cluster = std::min(attributes.index, size_);
        Code totals = Combiner(gang_, attributes.combiner, type_, cluster).reduce(operand());
        return {.vector = gang_.shuffle(totals, nullptr, gang_.width, [&](uint32_t k) { return k / cluster; })};
      }
      case Op::inclusive_scan: return {.vector = combiner.inclusive_scan(operand())};
      default: return {.vector = combiner.exclusive_scan(operand())};
    }
  }

 private:
  Code operand() { return values_.vector(instruction_.operands[0]); }
  Code lane_numbers() { return Gang::steps(ir_.getInt32Ty(), 1, gang_.width); }
  Code source_in_subgroup() { return ir_.CreateAnd(values_.vector(instruction_.operands[1]), size_ - 1); }

  Code element(Code vector, Code index) {
    Code scalar = ir_.CreateExtractElement(vector, index);
    return type_ == Type::i1 ? gang_.to_condition(scalar) : scalar;
  }

  // `scalar` is called with the number of each subgroup's first lane.
  Lanes each_subgroup(llvm::function_ref<Code(uint32_t)> scalar) {
    Lanes lanes;
    for (uint32_t first = 0; first < gang_.width; first += size_) lanes.firsts.push_back(scalar(first));
    return lanes;
  }

  Code subgroup_bits(Code bits, uint32_t first) {
    return ir_.CreateTrunc(ir_.CreateLShr(bits, first), ir_.getIntNTy(size_));
  }

  Lanes from_ballot(Code booleans, llvm::function_ref<Code(Code)> summary) {
    Code bits = gang_.to_bits(gang_.among_active(booleans));
    return each_subgroup([&](uint32_t first) { return summary(subgroup_bits(bits, first)); });
  }

  Code word_of(Code bits, uint32_t word) {
    if (32 * word >= size_) return ir_.getInt32(0);
    return ir_.CreateZExtOrTrunc(ir_.CreateLShr(bits, uint64_t{32} * word), ir_.getInt32Ty());
  }

  Lanes elect() {
    Lanes chosen = each_subgroup([&](uint32_t first) { return gang_.first_active_lane(first, size_); });
    return {.vector = gang_.from_condition(ir_.CreateICmpEQ(lane_numbers(), values_.vector(chosen)))};
  }

  Lanes broadcast_first() {
    Code vector = operand();
    return each_subgroup([&](uint32_t first) { return element(vector, gang_.first_active_lane(first, size_)); });
  }

  Lanes shuffle() {
    const Lanes& source = values_[instruction_.operands[1]];
    if (source.is_uniform() && size_ == gang_.width) {
      return {{element(operand(), ir_.CreateAnd(source.firsts[0], size_ - 1))}};
    }
    return {.vector = permute(ir_.CreateOr(ir_.CreateAnd(lane_numbers(), ~(size_ - 1)), source_in_subgroup()))};
  }

  // Gives lane k the operand's value in lane `sources[k]`. The sources number the lanes of the whole gang, and each
  // must lie in the same subgroup as the lane that reads it.
  Code permute(Code sources) {
    Code vector = operand();
    if (auto* known = llvm::dyn_cast<llvm::Constant>(sources)) return ir_.CreateShuffleVector(vector, vector, known);
    llvm::Type* type = vector->getType();
    llvm::Type* words = gang_.vector_type(Type::i32);
    const unsigned bits = type->isPtrOrPtrVectorTy() ? 64 : type->getScalarSizeInBits();
    Code integers = ir_.CreateBitOrPointerCast(vector, Gang::shaped_like(vector, ir_.getIntNTy(bits)));
    Code result = permute_words(ir_.CreateZExtOrTrunc(integers, words), sources);
    result = ir_.CreateZExtOrTrunc(result, integers->getType());
    if (bits == 64) {
      Code high = permute_words(ir_.CreateTrunc(ir_.CreateLShr(integers, 32), words), sources);
      result = ir_.CreateOr(result, ir_.CreateShl(ir_.CreateZExt(high, integers->getType()), 32));
    }
    return ir_.CreateBitOrPointerCast(result, type);
  }

  // Gives four lanes the bytes that `wanted` numbers, among the `count` lanes of `words` from `first` on. A number
  // past their end gives 0.
  Code look_up(Code words, uint32_t first, uint32_t count, Code wanted) {
    constexpr std::array kByRegisters = {llvm::Intrinsic::aarch64_neon_tbl1, llvm::Intrinsic::aarch64_neon_tbl2,
                                         llvm::Intrinsic::aarch64_neon_tbl3, llvm::Intrinsic::aarch64_neon_tbl4};
    Codes operands;
    for (uint32_t lane = first; lane < first + count; lane += 4)
      operands.push_back(ir_.CreateBitCast(gang_.slice(words, lane, 4), wanted->getType()));
    operands.push_back(wanted);
    return ir_.CreateIntrinsic(kByRegisters[(count / 4) - 1], {wanted->getType()}, operands);
  }

  Code permute_by_tables(Code words, Code sources) {
    const uint32_t reach = std::max(size_, 4U);
    const auto all = [&](uint32_t number) { return llvm::ConstantInt::get(sources->getType(), number); };
    // A lane that wants word k wants the bytes from 4k to 4k + 3.
    Code numbers = ir_.CreateAdd(ir_.CreateMul(ir_.CreateAnd(sources, reach - 1), all(0x04040404)), all(0x03020100));
    llvm::Type* bytes = llvm::FixedVectorType::get(ir_.getInt8Ty(), 16);
    Codes parts;
    for (uint32_t first = 0; first < gang_.width; first += 4) {
      Code wanted = ir_.CreateBitCast(gang_.slice(numbers, first, 4), bytes);
      const uint32_t start = first / reach * reach;
      Code part = look_up(words, start, std::min(reach, kTableLanes), wanted);
      for (uint32_t from = kTableLanes; from < reach; from += kTableLanes) {
        Code in_table = ir_.CreateSub(wanted, llvm::ConstantInt::get(bytes, uint64_t{4} * from));
        part = ir_.CreateOr(part, look_up(words, start + from, kTableLanes, in_table));
      }
      parts.push_back(part);
    }
    return ir_.CreateBitCast(gang_.concatenate(parts), words->getType());
  }

  Code permute_words(Code words, Code sources) {
    if (kIsArm && size_ <= kMostTables * kTableLanes) return permute_by_tables(words, sources);
    const uint32_t native = gang_.plan.isa.level().native_lanes;
    if (!gang_.plan.isa.has(Feature::avx2) || gang_.width < native || size_ > kMostPermutedRegisters * native) {
      ir_.CreateAlignedStore(words, gang_.temporary(0), llvm::Align(4));
      Code addresses = ir_.CreateGEP(ir_.getInt32Ty(), gang_.temporary(0), sources);
      return ir_.CreateMaskedGather(words->getType(), addresses, llvm::Align(4));
    }
    const auto instruction = gang_.plan.isa.has(Feature::avx512) ? llvm::Intrinsic::x86_avx512_permvar_si_512
                                                                 : llvm::Intrinsic::x86_avx2_permd;
    const uint32_t reach = std::max(size_, native);
    Codes parts;
    for (uint32_t first = 0; first < gang_.width; first += native) {
      Code wanted = gang_.slice(sources, first, native);
      Code part = nullptr;
      const uint32_t start = first / reach * reach;
      for (uint32_t from = start; from < start + reach; from += native) {
        Code candidate = ir_.CreateIntrinsic(instruction, {gang_.slice(words, from, native), wanted});
        Code is_earlier = ir_.CreateICmpSLT(wanted, llvm::ConstantInt::get(wanted->getType(), from));
        part = part == nullptr ? candidate : ir_.CreateSelect(is_earlier, part, candidate);
      }
      parts.push_back(part);
    }
    return gang_.concatenate(parts);
  }

  Gang& gang_;
  llvm::IRBuilder<>& ir_;
  Values& values_;
  const Instruction& instruction_;
  Type type_;
  uint32_t size_;
};

}  // namespace

Code Combiner::identity() const {
  return gang_.splat(gang_.constant(type_, identity_of(op_, type_).value_or(0)), gang_.width);
}

Code Combiner::reduce(Code vector) const {
  vector = gang_.blend(vector, identity());
  for (uint32_t half = cluster_ / 2, count = gang_.width / 2; half > 0; half /= 2, count /= 2) {
    const auto lower = [&](uint32_t k) { return (k / half * 2 * half) + (k % half); };
    Code upper = gang_.shuffle(vector, nullptr, count, [&](uint32_t k) { return lower(k) + half; });
    vector = combine(gang_.shuffle(vector, nullptr, count, lower), upper);
  }
  return vector;
}

Code Combiner::shifted(Code vector, uint32_t distance) const {
  return gang_.shuffle(identity(), vector, gang_.width,
                       [&](uint32_t k) { return k % cluster_ < distance ? k : gang_.width + k - distance; });
}

Code Combiner::inclusive_scan(Code vector) const {
  vector = gang_.blend(vector, identity());
  for (uint32_t distance = 1; distance < cluster_; distance *= 2) vector = combine(shifted(vector, distance), vector);
  return vector;
}

void emit_cross_lane(const Emitter& emitter, const Instruction& instruction) {
  emitter.values.define(instruction.result(), CrossLaneEmitter(emitter, instruction).emit());
}

}  // namespace lanewise::cpu
