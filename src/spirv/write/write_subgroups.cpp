#include "spirv/write/families.h"

#include "spirv/common/combiners.h"

namespace lanewise::to_spirv {
namespace {

using enum spv::Op;
using Capability = spv::Capability;

const std::map<Op, std::pair<spv::Op, Capability>> kExchanges = {
    {Op::elect, {OpGroupNonUniformElect, Capability::GroupNonUniform}},
    {Op::vote_any, {OpGroupNonUniformAny, Capability::GroupNonUniformVote}},
    {Op::vote_all, {OpGroupNonUniformAll, Capability::GroupNonUniformVote}},
    {Op::ballot, {OpGroupNonUniformBallot, Capability::GroupNonUniformBallot}},
    {Op::broadcast_first, {OpGroupNonUniformBroadcastFirst, Capability::GroupNonUniformBallot}},
    {Op::shuffle, {OpGroupNonUniformShuffle, Capability::GroupNonUniformShuffle}},
    {Op::shuffle_xor, {OpGroupNonUniformShuffleXor, Capability::GroupNonUniformShuffle}},
};

Sign sign_for(Op combiner) {
  if (combiner == Op::smin || combiner == Op::smax) return Sign::signed_;
  return combiner == Op::umin || combiner == Op::umax ? Sign::unsigned_ : Sign::either;
}

Object combine(Writer& w, const Instruction& it, Id scope) {
  const spirv::Combiner& combiner = spirv::combiner_for(it.attributes.combiner);
  const auto operation = std::ranges::find(spirv::kByGroupOperation, it.op) - spirv::kByGroupOperation.begin();
  const Object value = w.gather(it.operands, sign_for(combiner.op));
  const bool has_clusters = it.op == Op::reduce_cluster;
  w.require(has_clusters ? Capability::GroupNonUniformClustered : Capability::GroupNonUniformArithmetic);
  return w.emit(value.shape.type == Type::i1 ? combiner.non_uniform_on_booleans : combiner.non_uniform, value.shape,
                {scope, operation, value.id, has_clusters ? Operands{w.word(it.attributes.index)} : Operands{}});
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
  const Id scope = w.word(spv::Scope::Subgroup);
  w.define(instruction.result(), (has(instruction.op, Property::combines) ? combine : exchange)(w, instruction, scope));
}

}  // namespace lanewise::to_spirv
