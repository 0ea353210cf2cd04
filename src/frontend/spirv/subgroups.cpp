// Subgroup operations. The IR has a few primitives; ballots' arithmetic and shuffles' lane numbers are built here.

#include <bit>

#include "frontend/spirv/built_ins.h"
#include "frontend/spirv/workgroups.h"
#include "ir/limits.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;

constexpr uint32_t kBallotWords = kMaxSubgroupSize / 32;
constexpr uint32_t kQuad = 4;
constexpr std::array kByGroupOperation = {Op::reduce, Op::inclusive_scan, Op::exclusive_scan, Op::reduce_cluster};

// The operands after the result and the scope.
using Operation = std::function<Leaves(Translator&, const Words& operands)>;

// The forms from before SPIR-V 1.3 have no scope.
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

// `source` gets the invocation's lane and the instruction's second operand.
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

Leaves all_equal(Translator& t, const Words& w) {
  Expr same = t.boolean(true);
  for (const Expr leaf : t.operand(w[0])) same = same & equal(leaf, leaf.apply(Op::broadcast_first));
  return {same.apply(Op::vote_all)};
}

Leaves ballot(Translator& t, const Words& w) {
  Leaves words;
  for (uint32_t i = 0; i < kBallotWords; ++i) {
    words.push_back(t.expr(t.out.emit(Op::ballot, {t.scalar(w[0])}, {.index = i})));
  }
  return words;
}

Leaves ballot_bit(Translator& t, Id ballot, Expr lane) {
  const Expr word = pick(t.operand(ballot), (lane & (t.query(Op::subgroup_size) - 1)) >> 5U);
  return {differs((word >> lane) & 1, 0)};
}

// A ballot without the bits from `end` on.
Leaves ballot_below(Translator& t, Id ballot, Expr end) {
  Leaves words = t.operand(ballot);
  if (words.size() != kBallotWords) fail("a ballot has {} components, not {}", kBallotWords, words.size());
  const Expr size = t.query(Op::subgroup_size);
  // Masking by the size lets the words that no lane has fold away.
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

Operation combine(Op combiner) {
  return [combiner](Translator& t, const Words& w) {
    if (w[0] >= kByGroupOperation.size()) fail("the group operation {} is not supported", w[0]);
    const Op op = kByGroupOperation[w[0]];
    const Attributes attributes{.index = op == Op::reduce_cluster ? cluster_size(t, w[2]) : 0, .combiner = combiner};
    return each_leaf(t, w[1], [&](Expr leaf) { return t.expr(t.out.emit(op, {leaf}, attributes)); });
  };
}

// The operations that all of a subgroup, or all of a workgroup, must run together.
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
  return {
      scoped(OpGroupNonUniformElect, [](Translator& t, W) { return Leaves{t.query(Op::elect)}; }),
      scoped(OpGroupNonUniformAll, unary(Op::vote_all)),
      scoped(OpGroupNonUniformAny, unary(Op::vote_any)),
      scoped(OpGroupNonUniformAllEqual, all_equal),

      scoped(OpGroupNonUniformBallot, ballot),
      scoped(OpGroupNonUniformInverseBallot,
             [](Translator& t, W w) { return ballot_bit(t, w[0], t.query(Op::lane_id)); }),
      scoped(OpGroupNonUniformBallotBitExtract,
             [](Translator& t, W w) { return ballot_bit(t, w[0], lane_operand(t, w[1])); }),
      scoped(OpGroupNonUniformBallotBitCount, count_ballot),
      scoped(OpGroupNonUniformBallotFindLSB, find_in_ballot(true)),
      scoped(OpGroupNonUniformBallotFindMSB, find_in_ballot(false)),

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
      unscoped(kOpGroupNonUniformQuadAll, in_clusters_of_four(Op::iand)),
      unscoped(kOpGroupNonUniformQuadAny, in_clusters_of_four(Op::ior)),

      scoped(OpGroupNonUniformIAdd, combine(Op::iadd)),
      scoped(OpGroupNonUniformFAdd, combine(Op::fadd)),
      scoped(OpGroupNonUniformIMul, combine(Op::imul)),
      scoped(OpGroupNonUniformFMul, combine(Op::fmul)),
      scoped(OpGroupNonUniformSMin, combine(Op::smin)),
      scoped(OpGroupNonUniformUMin, combine(Op::umin)),
      scoped(OpGroupNonUniformFMin, combine(Op::fmin)),
      scoped(OpGroupNonUniformSMax, combine(Op::smax)),
      scoped(OpGroupNonUniformUMax, combine(Op::umax)),
      scoped(OpGroupNonUniformFMax, combine(Op::fmax)),
      scoped(OpGroupNonUniformBitwiseAnd, combine(Op::iand)),
      scoped(OpGroupNonUniformBitwiseOr, combine(Op::ior)),
      scoped(OpGroupNonUniformBitwiseXor, combine(Op::ixor)),
      scoped(OpGroupNonUniformLogicalAnd, combine(Op::iand)),
      scoped(OpGroupNonUniformLogicalOr, combine(Op::ior)),
      scoped(OpGroupNonUniformLogicalXor, combine(Op::ixor)),

      vote_in_group(OpGroupAll, Op::vote_all, Op::iand),
      vote_in_group(OpGroupAny, Op::vote_any, Op::ior),
      in_group(OpGroupBroadcast, shuffle_from(as_given), broadcast_to_workgroup),
      combine_in_group(OpGroupIAdd, Op::iadd),
      combine_in_group(OpGroupFAdd, Op::fadd),
      combine_in_group(OpGroupFMin, Op::fmin),
      combine_in_group(OpGroupUMin, Op::umin),
      combine_in_group(OpGroupSMin, Op::smin),
      combine_in_group(OpGroupFMax, Op::fmax),
      combine_in_group(OpGroupUMax, Op::umax),
      combine_in_group(OpGroupSMax, Op::smax),

      unscoped(OpSubgroupBallotKHR, ballot),
      unscoped(OpSubgroupFirstInvocationKHR, unary(Op::broadcast_first)),
      unscoped(OpSubgroupReadInvocationKHR, shuffle_from(as_given)),
      unscoped(OpSubgroupAllKHR, unary(Op::vote_all)),
      unscoped(OpSubgroupAnyKHR, unary(Op::vote_any)),
      unscoped(OpSubgroupAllEqualKHR, all_equal),
  };
}

}  // namespace lanewise::spirv
