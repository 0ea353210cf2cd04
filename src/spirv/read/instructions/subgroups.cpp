// Translates subgroup operations. The IR has only a few primitives, so the arithmetic on ballots and the lane numbers
// of shuffles are built here.

#include <algorithm>
#include <bit>

#include "ir/limits.h"
#include "spirv/common/combiners.h"
#include "spirv/read/instructions/built_ins.h"
#include "spirv/read/instructions/workgroups.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;

constexpr uint32_t kBallotWords = kMaxSubgroupSize / 32;
constexpr uint32_t kQuad = 4;

// Translates one subgroup instruction. It is given only the operands that follow the result and the scope.
using Operation = std::function<Leaves(Translator&, const Words& operands)>;

// Makes a handler that passes `operation` the operands from `first` on, and checks no scope. The subgroup instructions
// from before SPIR-V 1.3 have no scope operand.
Handler unscoped(spv::Op op, Operation operation, size_t first = 2) {
  return {op, [operation = std::move(operation), first](Translator& translator, const Words& words) {
            Leaves results = operation(translator, {words.op, words.from(first), words.offset});
            const Type declared = translator.result_type(words).scalar.type;
            for (Expr& result : results) result = is_integer(declared) ? result.resize_unsigned(declared) : result;
            translator.define(words, results);
          }};
}

Handler scoped(spv::Op op, Operation operation) {
  return {op, [rest = unscoped(op, std::move(operation), 3)](Translator& translator, const Words& words) {
            if (static_cast<spv::Scope>(translator.context.number(words[2])) != spv::Scope::Subgroup) {
              fail("only the subgroup scope is supported");
            }
            rest.translate(translator, words);
          }};
}

Leaves each_leaf(Translator& translator, Id id, const std::invocable<Expr> auto& transform) {
  Leaves leaves = translator.operand(id);
  for (Expr& leaf : leaves) leaf = transform(leaf);
  return leaves;
}

Expr lane_operand(Translator& translator, Id id) { return translator.scalar(id).resize_unsigned(Type::i32); }

Operation unary(Op op) {
  return [op](Translator& t, const Words& w) { return each_leaf(t, w[0], [&](Expr leaf) { return leaf.apply(op); }); };
}

Operation in_clusters_of_four(Op combiner) {
  return [combiner](Translator& t, const Words& w) {
    return Leaves{t.expr(t.out.emit(Op::reduce_cluster, {t.scalar(w[0])}, {.index = kQuad, .combiner = combiner}))};
  };
}

// Makes a shuffle. `source` computes its lane operand from the invocation's own lane and the instruction's second
// operand.
Operation shuffle_from(Expr (*source)(Expr lane, Expr operand), Op op = Op::shuffle) {
  return [=](Translator& t, const Words& w) {
    const Expr lane = source(t.query(Op::lane_id), lane_operand(t, w[1]));
    return each_leaf(t, w[0], [&](Expr leaf) { return leaf.apply(op, lane); });
  };
}

Expr as_given(Expr /*lane*/, Expr operand) { return operand; }

uint32_t cluster_size(Translator& translator, Id id) {
  const uint32_t size = translator.context.number(id);
  if (!std::has_single_bit(size)) fail("the cluster size {} is not a power of two", size);
  return size;
}

Leaves rotate(Translator& t, const Words& w) {
  const Expr within = (w.size() > 2 ? t.i32(cluster_size(t, w[2])) : t.query(Op::subgroup_size)) - 1;
  const Expr lane = t.query(Op::lane_id);
  const Expr source = ((lane + lane_operand(t, w[1])) & within) | (lane & ~within);
  return each_leaf(t, w[0], [&](Expr leaf) { return leaf.apply(Op::shuffle, source); });
}

Expr equals_first(Translator& t, Id value) {
  Expr same = t.boolean(true);
  for (const Expr leaf : t.operand(value)) same = same & equal(leaf, leaf.apply(Op::broadcast_first));
  return same;
}

Leaves all_equal(Translator& t, const Words& w) { return {equals_first(t, w[0]).apply(Op::vote_all)}; }

Leaves ballot_of(Translator& t, Expr condition) {
  Leaves words;
  for (uint32_t i = 0; i < kBallotWords; ++i)
    words.push_back(t.expr(t.out.emit(Op::ballot, {condition}, {.index = i})));
  return words;
}

Leaves ballot(Translator& t, const Words& w) { return ballot_of(t, t.scalar(w[0])); }

Expr ballot_bit(Translator& t, const Leaves& ballot, Expr lane) {
  const Expr word = choose(ballot, (lane & (t.query(Op::subgroup_size) - 1)) >> 5U);
  return differs((word >> lane) & 1, 0);
}

// Runs `compute` once for each part of a partition, with only that part's lanes active. Each round takes the first lane
// that is left, and those that `joins_first` picks. The first lane always leaves, so the loop ends even on a NaN.
Leaves in_each_part(Translator& t, std::span<const Type> types, const std::function<Expr()>& joins_first,
                    const std::function<Leaves()>& compute) {
  const Instruction& loop = t.out.begin_loop({}, types);
  const Expr joins = joins_first();
  t.out.begin_if(joins | t.query(Op::elect));
  const Leaves computed = compute();
  if (!std::ranges::equal(computed, types, {}, &Expr::type)) fail("its result and operand types disagree");
  t.out.emit_break(loop, values_of(computed));
  t.out.end();
  t.out.emit_continue();
  return exprs_of(t.out, t.out.end());
}

Leaves partition(Translator& t, const Words& w) {
  return in_each_part(
      t, std::vector(kBallotWords, Type::i32), [&] { return equals_first(t, w[0]); },
      [&] { return ballot_of(t, t.boolean(true)); });
}

// Returns a ballot with the bits from `end` on cleared.
Leaves ballot_below(Translator& t, Id ballot, Expr end) {
  Leaves words = t.operand(ballot);
  if (words.size() != kBallotWords) fail("a ballot has {} components, not {}", kBallotWords, words.size());
  const Expr size = t.query(Op::subgroup_size);
  // The ballot is also masked by the subgroup's size, so that words beyond the last lane fold to zero once the size is
  // known.
  for (uint32_t i = 0; i < kBallotWords; ++i) words[i] = words[i] & lanes_below(size, i) & lanes_below(end, i);
  return words;
}

Leaves count_ballot(Translator& t, const Words& w) {
  const auto kind = w.as<spv::GroupOperation>(0);
  const Expr end = kind == spv::GroupOperation::Reduce
                       ? t.query(Op::subgroup_size)
                       : t.query(Op::lane_id) + (kind == spv::GroupOperation::InclusiveScan ? 1 : 0);
  Expr count = t.i32(0);
  for (const Expr word : ballot_below(t, w[1], end)) count = count + word.apply(Op::bit_count);
  return {count};
}

Operation find_in_ballot(bool lowest) {
  return [lowest](Translator& t, const Words& w) {
    const Leaves words = ballot_below(t, w[0], t.query(Op::subgroup_size));
    Expr found = t.i32(~0U);
    for (uint32_t step = 0; step < kBallotWords; ++step) {
      const uint32_t i = lowest ? kBallotWords - 1 - step : step;
      const Expr bit = lowest ? words[i].apply(Op::trailing_zeros) : 31 - words[i].apply(Op::leading_zeros);
      found = select(differs(words[i], 0), bit + (32 * i), found);
    }
    return Leaves{found};
  };
}

Leaves combine_leaves(Translator& t, Id value, Op op, const Attributes& attributes) {
  return each_leaf(t, value, [&](Expr leaf) { return t.expr(t.out.emit(op, {leaf}, attributes)); });
}

// Translates a partitioned reduction or scan. Each lane's `ballot` names the lanes that its value is combined with.
Leaves combine_in_parts(Translator& t, Id value, Id ballot, Op op, Op combiner) {
  const auto joins_first = [&] {
    const Leaves of_first = each_leaf(t, ballot, [](Expr word) { return word.apply(Op::broadcast_first); });
    return ballot_bit(t, of_first, t.query(Op::lane_id));
  };
  return in_each_part(t, t.type_of(value).leaf_types(), joins_first,
                      [&] { return combine_leaves(t, value, op, {.combiner = combiner}); });
}

Operation combine(Op combiner) {
  return [combiner](Translator& t, const Words& w) {
    // A partitioned reduction and its two scans are numbered in the same order as the plain ones.
    if (const uint32_t kind = w[0] - static_cast<uint32_t>(spv::GroupOperation::PartitionedReduceNV); kind < 3)
      return combine_in_parts(t, w[1], w[2], kByGroupOperation[kind], combiner);
    if (w[0] >= kByGroupOperation.size()) fail("the group operation {} is not supported", w[0]);
    const Op op = kByGroupOperation[w[0]];
    return combine_leaves(t, w[1], op,
                          {.index = op == Op::reduce_cluster ? cluster_size(t, w[2]) : 0, .combiner = combiner});
  };
}

// Handles an operation that a whole subgroup or a whole workgroup runs together, according to its scope.
Handler in_group(spv::Op op, Operation in_subgroup, Operation in_workgroup) {
  return {op, [narrow = scoped(op, std::move(in_subgroup)), wide = unscoped(op, std::move(in_workgroup), 3)](
                  Translator& translator, const Words& words) {
            const bool is_wide = static_cast<spv::Scope>(translator.context.number(words[2])) == spv::Scope::Workgroup;
            (is_wide ? wide : narrow).translate(translator, words);
          }};
}

Handler vote_in_group(spv::Op op, Op vote, Op combiner) {
  return in_group(op, unary(vote), [combiner](Translator& t, const Words& w) {
    return Leaves{combine_in_workgroup(t, Op::reduce, combiner, t.scalar(w[0]))};
  });
}

Handler combine_in_group(spv::Op op, Op combiner) {
  return in_group(op, combine(combiner), [combiner](Translator& t, const Words& w) {
    if (w[0] >= kByGroupOperation.size() - 1) fail("the group operation {} is not supported", w[0]);
    return each_leaf(t, w[1],
                     [&](Expr leaf) { return combine_in_workgroup(t, kByGroupOperation[w[0]], combiner, leaf); });
  });
}

Leaves broadcast_to_workgroup(Translator& t, const Words& w) {
  return each_leaf(t, w[0], [&](Expr leaf) { return broadcast_in_workgroup(t, leaf, t.operand(w[1])); });
}

}  // namespace

std::vector<Handler> subgroup_handlers() {
  using W = const Words&;
  std::vector<Handler> handlers = {
      scoped(OpGroupNonUniformElect, [](Translator& t, W) { return Leaves{t.query(Op::elect)}; }),
      scoped(OpGroupNonUniformAll, unary(Op::vote_all)),
      scoped(OpGroupNonUniformAny, unary(Op::vote_any)),
      scoped(OpGroupNonUniformAllEqual, all_equal),

      scoped(OpGroupNonUniformBallot, ballot),
      scoped(OpGroupNonUniformInverseBallot,
             [](Translator& t, W w) { return Leaves{ballot_bit(t, t.operand(w[0]), t.query(Op::lane_id))}; }),
      scoped(OpGroupNonUniformBallotBitExtract,
             [](Translator& t, W w) { return Leaves{ballot_bit(t, t.operand(w[0]), lane_operand(t, w[1]))}; }),
      scoped(OpGroupNonUniformBallotBitCount, count_ballot),
      scoped(OpGroupNonUniformBallotFindLSB, find_in_ballot(true)),
      scoped(OpGroupNonUniformBallotFindMSB, find_in_ballot(false)),
      unscoped(OpGroupNonUniformPartitionNV, partition),

      scoped(OpGroupNonUniformBroadcastFirst, unary(Op::broadcast_first)),
      scoped(OpGroupNonUniformBroadcast, shuffle_from(as_given)),
      scoped(OpGroupNonUniformShuffle, shuffle_from(as_given)),
      scoped(OpGroupNonUniformShuffleXor, shuffle_from(as_given, Op::shuffle_xor)),
      scoped(OpGroupNonUniformShuffleUp, shuffle_from([](Expr lane, Expr delta) { return lane - delta; })),
      scoped(OpGroupNonUniformShuffleDown, shuffle_from([](Expr lane, Expr delta) { return lane + delta; })),
      scoped(OpGroupNonUniformRotateKHR, rotate),
      scoped(OpGroupNonUniformQuadBroadcast, shuffle_from([](Expr lane, Expr index) { return (lane & -4) | index; })),
      scoped(OpGroupNonUniformQuadSwap,
             shuffle_from([](Expr, Expr direction) { return direction + 1; }, Op::shuffle_xor)),
      unscoped(OpGroupNonUniformQuadAllKHR, in_clusters_of_four(Op::iand)),
      unscoped(OpGroupNonUniformQuadAnyKHR, in_clusters_of_four(Op::ior)),

      vote_in_group(OpGroupAll, Op::vote_all, Op::iand),
      vote_in_group(OpGroupAny, Op::vote_any, Op::ior),
      in_group(OpGroupBroadcast, shuffle_from(as_given), broadcast_to_workgroup),

      unscoped(OpSubgroupBallotKHR, ballot),
      unscoped(OpSubgroupFirstInvocationKHR, unary(Op::broadcast_first)),
      unscoped(OpSubgroupReadInvocationKHR, shuffle_from(as_given)),
      unscoped(OpSubgroupAllKHR, unary(Op::vote_all)),
      unscoped(OpSubgroupAnyKHR, unary(Op::vote_any)),
      unscoped(OpSubgroupAllEqualKHR, all_equal),
  };
  for (const Combiner& row : kCombiners) {
    handlers.push_back(scoped(row.non_uniform, combine(row.op)));
    handlers.push_back(combine_in_group(row.uniform, row.op));
    if (row.non_uniform_on_booleans == OpNop) continue;
    handlers.push_back(scoped(row.non_uniform_on_booleans, combine(row.op)));
    handlers.push_back(combine_in_group(row.uniform_on_booleans, row.op));
  }
  return handlers;
}

}  // namespace lanewise::spirv
