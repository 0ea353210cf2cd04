#include "passes/legalize/word_pairs.h"

#include <algorithm>
#include <bit>

#include "ir/evaluate.h"
#include "maths/vectors.h"
#include "support/bits.h"

namespace lanewise {
namespace {

bool is_zero(Expr value) { return known(value) == 0; }
bool is_same(Value a, Value b) { return a == b; }
Expr as_word(Expr boolean) { return boolean.convert(Op::zext, Type::i32); }

bool is_sign_extended(WordPair pair) {
  const std::optional<Bits> low = known(pair.low);
  if (low) return known(pair.high) == (*low < sign_bit(Type::i32) ? 0 : low_bits(32));
  const Instruction* sign = pair.low.builder().function().producer(pair.high, Op::ashr);
  return sign != nullptr && is_same(sign->operands[0], pair.low) && known(pair.low.with(sign->operands[1])) == 31;
}

// Emits a commutative operation, simplified if an operand is a constant such as 0. This cannot wait for the fold pass,
// because callers leave out carries and partial products when they see that a word is 0.
Expr apply(Op op, Expr a, Expr b) {
  if (known(a)) std::swap(a, b);
  const std::optional<Bits> right = known(b);
  if (!right) return a.apply(op, b);
  if (right == identity_of(op, a.type())) return a;
  if (op == Op::umul_high && *right <= 1) return a.number(0);
  if (op == Op::umul_high && std::has_single_bit(*right)) return a >> (32 - trailing_zeros(*right));
  return *right == 0 && (op == Op::imul || op == Op::iand) ? b : a.apply(op, b);
}

Expr plus(Expr a, Expr b) { return apply(Op::iadd, a, b); }
Expr minus(Expr a, Expr b) { return is_zero(b) ? a : a - b; }
Expr times(Expr a, Expr b) { return apply(Op::imul, a, b); }
Expr below(Expr a, Expr b) { return is_zero(b) ? a.with(a.builder().boolean(false)) : a < b; }
Expr shifted(Op op, Expr word, Expr count) { return is_zero(word) || is_zero(count) ? word : word.apply(op, count); }

WordPair add(WordPair a, WordPair b) {
  if (known(a.low)) std::swap(a, b);
  const Expr low = plus(a.low, b.low);
  const Expr carry = as_word(below(low, b.low));
  return {low, plus(plus(a.high, b.high), carry)};
}

WordPair subtract(WordPair a, WordPair b) {
  return {minus(a.low, b.low), minus(minus(a.high, b.high), as_word(below(a.low, b.low)))};
}

WordPair multiply(WordPair a, WordPair b) {
  const Expr low = times(a.low, b.low);
  if (is_sign_extended(a) && is_sign_extended(b)) return {low, a.low.apply(Op::smul_high, b.low)};
  return {low, plus(plus(apply(Op::umul_high, a.low, b.low), times(a.low, b.high)), times(a.high, b.low))};
}

bool is_bitwise(Op op) { return op == Op::iand || op == Op::ior || op == Op::ixor; }
bool is_minimum(Op op) { return op == Op::umin || op == Op::smin; }

WordPair extremum(Op op, WordPair a, WordPair b) {
  const Expr is_less = compare(op == Op::umin || op == Op::umax ? Op::ult : Op::slt, a, b);
  return is_minimum(op) ? select(is_less, a, b) : select(is_less, b, a);
}

// Returns the bits of `word` that a shift by `count`, modulo 32, moves into the neighbouring word.
Expr shifted_out(Op op, Expr word, Expr count) {
  const Op back = op == Op::shl ? Op::lshr : Op::shl;
  if (const std::optional<Bits> bits = known(count))
    return *bits == 0 ? word.number(0) : shifted(back, word, 32 - count);
  // This takes two steps, because a single shift cannot be by 32 bits.
  return shifted(back, shifted(back, word, count.number(1)), ~count);
}

// Applies one kind of reduction or scan to whatever word it is given.
class AcrossLanes {
 public:
  AcrossLanes(Op op, const Attributes& attributes) : op_(op), attributes_(attributes) {}

  Expr operator()(Op combiner, Expr word) const {
    if (is_zero(word) && identity_of(combiner, Type::i32) == 0) return word;
    Attributes attributes = attributes_;
    attributes.combiner = combiner;
    return word.with(word.builder().emit(op_, {word}, attributes));
  }

 private:
  Op op_;
  Attributes attributes_;
};

// Sums 64-bit values across lanes. The low word is summed as two 16-bit halves, so that the carries out of each half
// are kept in the upper bits of its 32-bit sum.
WordPair sum_in_pieces(const AcrossLanes& across, WordPair value) {
  const Expr first = across(Op::iadd, value.low & 0xffff);
  const Expr second = across(Op::iadd, value.low >> 16U);
  const Expr carries = (second + (first >> 16U)) >> 16U;
  return {first + (second << 16U), plus(across(Op::iadd, value.high), carries)};
}

// Finds a 64-bit minimum or maximum across lanes in two reductions. The first finds the result's high word. The second
// finds its low word, among only the lanes that have that high word.
WordPair extremum_in_rounds(const AcrossLanes& across, Op combiner, WordPair value) {
  const Expr high = across(combiner, value.high);
  const Expr offered = select(equal(value.high, high), value.low, is_minimum(combiner) ? -1 : 0);
  return {across(is_minimum(combiner) ? Op::umin : Op::umax, offered), high};
}

WordPair shuffle(WordPair value, Expr lane) { return WordPair::split(value.join().apply(Op::shuffle, lane)); }

// Emits a scan by Wyllie's pointer jumping. Each lane's partner starts as the previous active lane of its cluster. In
// each round a lane combines its partner's value with its own, and takes over its partner's partner. A lane that has
// finished is its own partner.
WordPair scan_by_shuffles(Op combiner, WordPair value, Expr lane, uint32_t cluster, bool is_exclusive) {
  Builder& out = lane.builder();
  const Expr previous = AcrossLanes(Op::exclusive_scan, {})(Op::umax, lane + 1) - 1;
  Expr partner = select((previous ^ lane) < cluster, previous, lane);
  if (is_exclusive) {
    const Expr identity(out, out.constant(Type::i64, identity_of(combiner, Type::i64).value_or(0)));
    value = select(equal(partner, lane), WordPair::split(identity), shuffle(value, partner));
  }
  for (uint32_t covered = 1; covered < cluster; covered *= 2) {
    const Expr is_done = equal(partner, lane);
    value = select(is_done, value, combine(combiner, shuffle(value, partner), value));
    const Expr next = partner.apply(Op::shuffle, partner);
    partner = select(equal(next, partner), lane, next);
  }
  return value;
}

}  // namespace

WordPair WordPair::split(Expr whole) {
  const Expr bits = whole.as_integer();
  return {bits.resize_unsigned(Type::i32), (bits >> 32U).resize_unsigned(Type::i32)};
}

Expr WordPair::join() const {
  const Expr lower = low.resize_unsigned(Type::i64);
  return apply(Op::ior, lower, high.resize_unsigned(Type::i64) << 32U);
}

WordPair combine(Op op, WordPair a, WordPair b) {
  if (is_bitwise(op)) return {apply(op, a.low, b.low), apply(op, a.high, b.high)};
  switch (op) {
    case Op::iadd: return add(a, b);
    case Op::isub: return subtract(a, b);
    case Op::imul: return multiply(a, b);
    default: return extremum(op, a, b);
  }
}

WordPair shift(Op op, WordPair a, Expr count) {
  const bool is_left = op == Op::shl;
  // The shift moves bits out of the word `from` and into the word `to`.
  const Expr from = is_left ? a.low : a.high;
  const Expr to = is_left ? a.high : a.low;
  const Expr within = known(count) ? count & 31 : count;
  const Expr crosses = differs(count & 32, 0);
  const Expr moved = shifted(op, from, within);
  const Expr kept = shifted(is_left ? Op::shl : Op::lshr, to, within);
  const Expr filled = apply(Op::ior, kept, shifted_out(op, from, within));
  const Expr emptied = op == Op::ashr ? sign_mask(from) : from.number(0);
  return is_left ? select(crosses, WordPair{emptied, moved}, WordPair{moved, filled})
                 : select(crosses, WordPair{moved, emptied}, WordPair{filled, moved});
}

Expr compare(Op op, WordPair a, WordPair b) {
  if (is_sign_extended(a) && is_sign_extended(b)) return a.low.apply(op, b.low);
  const bool is_strict = op == Op::ult || op == Op::slt;
  const bool is_order = op != Op::ieq && op != Op::ine;
  const Expr by_low = is_strict ? below(a.low, b.low) : a.low.apply(is_order ? Op::ule : op, b.low);
  if (is_same(a.high, b.high)) return by_low;
  if (op == Op::ine) return apply(Op::ior, by_low, differs(a.high, b.high));
  const Expr in_tie = apply(Op::iand, by_low, equal(a.high, b.high));
  if (op == Op::ieq) return in_tie;
  const bool is_signed = op == Op::slt || op == Op::sle;
  return apply(Op::ior, in_tie, is_signed ? a.high.apply(Op::slt, b.high) : below(a.high, b.high));
}

WordPair select(Expr condition, WordPair yes, WordPair no) {
  if (const std::optional<Bits> boolean = known(condition)) return *boolean != 0 ? yes : no;
  const auto choose = [&](Expr a, Expr b) { return is_same(a, b) ? a : select(condition, a, b); };
  return {choose(yes.low, no.low), choose(yes.high, no.high)};
}

WordPair combine_across_lanes(Op op, const Attributes& attributes, WordPair value, uint32_t subgroup_size) {
  const AcrossLanes across(op, attributes);
  const Op combiner = attributes.combiner;
  if (is_bitwise(combiner)) return {across(combiner, value.low), across(combiner, value.high)};
  if (combiner == Op::iadd) return sum_in_pieces(across, value);
  const bool is_scan = op == Op::inclusive_scan || op == Op::exclusive_scan;
  if (!is_scan && combiner != Op::imul) return extremum_in_rounds(across, combiner, value);
  // The lane number is computed as lower_invocation_ids would compute it.
  const Expr lane = value.low.with(value.low.builder().emit(Op::local_index)) & (subgroup_size - 1);
  const uint32_t cluster = op == Op::reduce_cluster ? std::min(attributes.index, subgroup_size) : subgroup_size;
  const WordPair scanned = scan_by_shuffles(combiner, value, lane, cluster, op == Op::exclusive_scan);
  return is_scan ? scanned : shuffle(scanned, across(Op::umax, lane));
}

}  // namespace lanewise
