#include "spirv/write/families.h"

namespace lanewise::to_spirv {
namespace {

using enum spv::Op;
using Capability = spv::Capability;

struct Combiner {
  spv::Op on_numbers;
  Sign sign = Sign::either;
  spv::Op on_booleans = OpNop;
};

const std::map<Op, Combiner> kCombiners = {
    {Op::iadd, {OpGroupNonUniformIAdd}},
    {Op::imul, {OpGroupNonUniformIMul}},
    {Op::fadd, {OpGroupNonUniformFAdd}},
    {Op::fmul, {OpGroupNonUniformFMul}},
    {Op::fmin, {OpGroupNonUniformFMin}},
    {Op::fmax, {OpGroupNonUniformFMax}},
    {Op::smin, {OpGroupNonUniformSMin, Sign::signed_}},
    {Op::smax, {OpGroupNonUniformSMax, Sign::signed_}},
    {Op::umin, {OpGroupNonUniformUMin, Sign::unsigned_}},
    {Op::umax, {OpGroupNonUniformUMax, Sign::unsigned_}},
    {Op::iand, {OpGroupNonUniformBitwiseAnd, Sign::either, OpGroupNonUniformLogicalAnd}},
    {Op::ior, {OpGroupNonUniformBitwiseOr, Sign::either, OpGroupNonUniformLogicalOr}},
    {Op::ixor, {OpGroupNonUniformBitwiseXor, Sign::either, OpGroupNonUniformLogicalXor}},
};

const std::map<Op, spv::GroupOperation> kCombinations = {
    {Op::reduce, spv::GroupOperation::Reduce},
    {Op::reduce_cluster, spv::GroupOperation::ClusteredReduce},
    {Op::inclusive_scan, spv::GroupOperation::InclusiveScan},
    {Op::exclusive_scan, spv::GroupOperation::ExclusiveScan},
};

const std::map<Op, std::pair<spv::Op, Capability>> kExchanges = {
    {Op::elect, {OpGroupNonUniformElect, Capability::GroupNonUniform}},
    {Op::vote_any, {OpGroupNonUniformAny, Capability::GroupNonUniformVote}},
    {Op::vote_all, {OpGroupNonUniformAll, Capability::GroupNonUniformVote}},
    {Op::ballot, {OpGroupNonUniformBallot, Capability::GroupNonUniformBallot}},
    {Op::broadcast_first, {OpGroupNonUniformBroadcastFirst, Capability::GroupNonUniformBallot}},
    {Op::shuffle, {OpGroupNonUniformShuffle, Capability::GroupNonUniformShuffle}},
    {Op::shuffle_xor, {OpGroupNonUniformShuffleXor, Capability::GroupNonUniformShuffle}},
};

Id unsigned_number(Writer& w, uint32_t number) { return w.constant({Type::i32, false}, number).id; }

Object combine(Writer& w, const Instruction& it, Id scope) {
  const Combiner& combiner = kCombiners.at(it.attributes.combiner);
  const Object value = w.gather(it.operands, combiner.sign);
  const bool has_clusters = it.op == Op::reduce_cluster;
  w.require(has_clusters ? Capability::GroupNonUniformClustered : Capability::GroupNonUniformArithmetic);
  return w.emit(value.shape.type == Type::i1 ? combiner.on_booleans : combiner.on_numbers, value.shape,
                {scope, kCombinations.at(it.op), value.id,
                 has_clusters ? Operands{unsigned_number(w, it.attributes.index)} : Operands{}});
}

Object exchange(Writer& w, const Instruction& it, Id scope) {
  const auto [op, capability] = kExchanges.at(it.op);
  w.require(capability);
  if (it.op == Op::elect) return w.emit(op, Type::i1, {scope});
  const Object value = w[it.operands[0]];
  if (it.op == Op::ballot) return w.extract(w.emit(op, {Type::i32, false, 4}, {scope, value.id}), it.attributes.index);
  const Operands lane =
      it.operands.size() > 1 ? Operands{w.gather(it.operands.last(1), Sign::unsigned_).id} : Operands{};
  return w.emit(op, value.shape, {scope, value.id, lane});
}

}  // namespace

void write_across_lanes(Writer& w, const Instruction& instruction) {
  w.require(Capability::GroupNonUniform);
  const Id scope = unsigned_number(w, static_cast<uint32_t>(spv::Scope::Subgroup));
  w.define(instruction.result(), (has(instruction.op, Property::combines) ? combine : exchange)(w, instruction, scope));
}

}  // namespace lanewise::to_spirv
