// Writes the functions that say where a work-item is, and those that a work-group or a subgroup runs together.

#include "frontend/clang/call.h"

namespace lanewise::clang {
namespace {

using enum spv::Op;
using C = const Call&;
using Capability = spv::Capability;
using Input = spv::BuiltIn;
using Scope = spv::Scope;

constexpr uint64_t kAxes = 3;

BuiltIn input(std::string_view name, Input built_in) {
  return {name, [built_in](C c) {
            if (built_in >= Input::SubgroupEqMask) c.writer.out.require(Capability::GroupNonUniformBallot);
            return c.writer.built_in(built_in, c.result());
          }};
}

BuiltIn by_axis(std::string_view name, Input built_in, int past_last_axis) {
  return {name, [=](C c) {
            Writer& writer = c.writer;
            const Id all = writer.built_in(built_in, llvm::FixedVectorType::get(c.result(), kAxes));
            if (const uint64_t axis = c.constant(0).value_or(kAxes); axis < kAxes)
              return c.emit(OpCompositeExtract, {all, axis});
            const Id exists = writer.emit(OpULessThan, c.boolean(), {c[0], writer.i32(kAxes)});
            return c.emit(OpSelect, {exists, c.emit(OpVectorExtractDynamic, {all, c[0]}),
                                     writer.number(c.result(), past_last_axis)});
          }};
}

Id scope_of(C call, Capability needed) {
  call.writer.out.require(needed);
  return call.writer.i32(call.parts.str().starts_with("sub") ? Scope::Subgroup : Scope::Workgroup);
}

// Makes a built-in that is written as one instruction, whose operands are the scope and then the call's arguments.
BuiltIn plain(std::string_view name, spv::Op op, Capability needed) {
  return {name, [=](C c) { return c.emit(op, {scope_of(c, needed), c.arguments_from(0)}); }};
}

BuiltIn asking(std::string_view name, spv::Op op, Capability needed) {
  return {name, [=](C c) {
            return c.from_boolean(c.writer.emit(op, c.boolean(), {scope_of(c, needed), c.arguments_from(0)}));
          }};
}

BuiltIn voting(std::string_view name, spv::Op op, Capability needed) {
  return {name,
          [=](C c) { return c.from_boolean(c.writer.emit(op, c.boolean(), {scope_of(c, needed), c.boolean_of(0)})); }};
}

spv::GroupOperation operation_of(const std::string& word) {
  using enum spv::GroupOperation;
  if (word.starts_with("clustered")) return ClusteredReduce;
  if (word.find("clusive") == std::string::npos) return Reduce;
  return word.find("inclusive") != std::string::npos ? InclusiveScan : ExclusiveScan;
}

Id combine_all(C call) {
  return call.emit(call.combiner(call.parts[2]).uniform,
                   {scope_of(call, Capability::Groups), operation_of(call.parts[1]), call[0]});
}

Id combine_active(C call) {
  const spv::GroupOperation operation = operation_of(call.parts[1]);
  const bool is_clustered = operation == spv::GroupOperation::ClusteredReduce;
  const Operands head{
      scope_of(call, is_clustered ? Capability::GroupNonUniformClustered : Capability::GroupNonUniformArithmetic),
      operation};
  const spirv::Combiner& combiner = call.combiner(call.parts[3]);
  const bool is_logical = call.parts[2].matched;
  if (!is_logical) return call.emit(combiner.non_uniform, {head, call.arguments_from(0)});
  return call.from_boolean(call.writer.emit(combiner.non_uniform_on_booleans, call.boolean(),
                                            {head, call.boolean_of(0), call.arguments_from(1)}));
}

Id broadcast(C call) {
  const Id source = call.size() == 2 ? call[1]
                                     : call.writer.emit(OpCompositeConstruct,
                                                        llvm::FixedVectorType::get(call.type(1), call.size() - 1),
                                                        call.arguments_from(1));
  return call.emit(OpGroupBroadcast, {scope_of(call, Capability::Groups), call[0], source});
}

// This broadcast is written as a shuffle, because before SPIR-V 1.5 a broadcast's lane must be a constant.
Id broadcast_to_active(C call) {
  call.writer.hint(spirv::HintInstruction::broadcast_lane, {call[1]});
  return call.emit(OpGroupNonUniformShuffle, {scope_of(call, Capability::GroupNonUniformShuffle), call[0], call[1]});
}

Id count_ballot(C call) {
  return call.emit(OpGroupNonUniformBallotBitCount,
                   {scope_of(call, Capability::GroupNonUniformBallot), operation_of(call.parts[1]), call[0]});
}

Id copy(C call) {
  Writer& writer = call.writer;
  llvm::Type* element = writer.type_named(call.parameters.at(0));
  const Id stride = call.parts[1].matched ? call[3] : writer.number(call.type(2), 1);
  return call.emit(OpGroupAsyncCopy,
                   {scope_of(call, Capability::Kernel), writer.pointer_to(call.source(0), element),
                    writer.pointer_to(call.source(1), element), call[2], stride, call[call.size() - 1]});
}

Id wait(C call) {
  const Id events =
      call.writer.pointer_to(call.source(1), llvm::TargetExtType::get(call.writer.context, "spirv.Event"));
  return call.perform(OpGroupWaitEvents, {scope_of(call, Capability::Kernel), call[0], events});
}

}  // namespace

std::vector<BuiltIn> group_built_ins() {
  using enum Capability;
  return {
      by_axis("get_global_id", Input::GlobalInvocationId, 0),
      by_axis("get_local_id", Input::LocalInvocationId, 0),
      by_axis("get_group_id", Input::WorkgroupId, 0),
      by_axis("get_global_size", Input::GlobalSize, 1),
      by_axis("get_local_size", Input::WorkgroupSize, 1),
      by_axis("get_enqueued_local_size", Input::EnqueuedWorkgroupSize, 1),
      by_axis("get_num_groups", Input::NumWorkgroups, 1),
      by_axis("get_global_offset", Input::GlobalOffset, 0),
      input("get_work_dim", Input::WorkDim),
      input("get_global_linear_id", Input::GlobalLinearId),
      input("get_local_linear_id", Input::LocalInvocationIndex),
      input("get_sub_group_size", Input::SubgroupSize),
      input("get_max_sub_group_size", Input::SubgroupMaxSize),
      input("get_num_sub_groups", Input::NumSubgroups),
      input("get_enqueued_num_sub_groups", Input::NumEnqueuedSubgroups),
      input("get_sub_group_id", Input::SubgroupId),
      input("get_sub_group_local_id", Input::SubgroupLocalInvocationId),
      input("get_sub_group_eq_mask", Input::SubgroupEqMask),
      input("get_sub_group_ge_mask", Input::SubgroupGeMask),
      input("get_sub_group_gt_mask", Input::SubgroupGtMask),
      input("get_sub_group_le_mask", Input::SubgroupLeMask),
      input("get_sub_group_lt_mask", Input::SubgroupLtMask),

      {"async_work_group_(strided_)?copy", copy},
      {"wait_group_events", wait},
      voting("(?:sub|work)_group_all", OpGroupAll, Groups),
      voting("(?:sub|work)_group_any", OpGroupAny, Groups),
      {"(?:sub|work)_group_broadcast", broadcast},
      {"(?:sub|work)_group_(reduce|scan_..clusive)_(add|min|max)", combine_all},

      {"sub_group_(non_uniform_reduce|non_uniform_scan_..clusive|clustered_reduce)_(logical_(?=and|or|xor))?"
       "(add|mul|min|max|and|or|xor)",
       combine_active},
      asking("sub_group_elect", OpGroupNonUniformElect, GroupNonUniform),
      voting("sub_group_non_uniform_all", OpGroupNonUniformAll, GroupNonUniformVote),
      voting("sub_group_non_uniform_any", OpGroupNonUniformAny, GroupNonUniformVote),
      asking("sub_group_non_uniform_all_equal", OpGroupNonUniformAllEqual, GroupNonUniformVote),
      {"sub_group_non_uniform_broadcast", broadcast_to_active},
      plain("sub_group_shuffle", OpGroupNonUniformShuffle, GroupNonUniformShuffle),
      plain("sub_group_shuffle_xor", OpGroupNonUniformShuffleXor, GroupNonUniformShuffle),
      plain("sub_group_shuffle_up", OpGroupNonUniformShuffleUp, GroupNonUniformShuffleRelative),
      plain("sub_group_shuffle_down", OpGroupNonUniformShuffleDown, GroupNonUniformShuffleRelative),
      plain("sub_group_broadcast_first", OpGroupNonUniformBroadcastFirst, GroupNonUniformBallot),
      {"sub_group_ballot",
       [](C c) { return c.emit(OpGroupNonUniformBallot, {scope_of(c, GroupNonUniformBallot), c.boolean_of(0)}); }},
      asking("sub_group_inverse_ballot", OpGroupNonUniformInverseBallot, GroupNonUniformBallot),
      asking("sub_group_ballot_bit_extract", OpGroupNonUniformBallotBitExtract, GroupNonUniformBallot),
      {"sub_group_ballot_(bit_count|..clusive_scan)", count_ballot},
      plain("sub_group_ballot_find_lsb", OpGroupNonUniformBallotFindLSB, GroupNonUniformBallot),
      plain("sub_group_ballot_find_msb", OpGroupNonUniformBallotFindMSB, GroupNonUniformBallot),
  };
}

}  // namespace lanewise::clang
