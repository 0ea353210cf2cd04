// Reductions and scans. They work in place and unmasked, on an array in which the inactive lanes hold the identity.

#include <algorithm>

#include "ir/evaluate.h"
#include "support/error.h"
#include "target/xe/compiler/selection.h"

namespace lanewise::xe {
namespace {

// Gives the instruction with which a reduction or a scan combines two lanes.
struct Combiner {
  Op op;
  Opcode opcode;
  Condition condition = Condition::none;
  bool is_signed = false;
};

constexpr std::array kCombiners = std::to_array<Combiner>({
    {Op::iadd, Opcode::add},
    {Op::imul, Opcode::mul},
    {Op::iand, Opcode::and_},
    {Op::ior, Opcode::or_},
    {Op::ixor, Opcode::xor_},
    {Op::umin, Opcode::sel, Condition::lt},
    {Op::umax, Opcode::sel, Condition::ge},
    {Op::smin, Opcode::sel, Condition::lt, true},
    {Op::smax, Opcode::sel, Condition::ge, true},
    {Op::fadd, Opcode::add},
    {Op::fmul, Opcode::mul},
    {Op::fmin, Opcode::sel, Condition::lt},
    {Op::fmax, Opcode::sel, Condition::ge},
});

// Selects the instructions for one subgroup reduction or scan.
class Combination {
 public:
  Combination(Selection& s, const Operation& operation) : s_(s), out_(s.out), width_(s.out.width()) {
    const Type type = s.function.type(operation.result());
    const auto* found = std::ranges::find(kCombiners, operation.attributes.combiner, &Combiner::op);
    const std::optional<Bits> identity = identity_of(operation.attributes.combiner, type);
    if (found == kCombiners.end() || !identity)
      internal_error("{} cannot combine lanes", name_of(operation.attributes.combiner));
    combiner_ = *found;
    identity_ = View::immediate(*identity, combiner_.is_signed ? DataType::d : data_type(type));

    // An exclusive scan reads one element before the first lane, so the array starts with a spare register.
    const uint32_t margin = operation.op == Op::exclusive_scan ? kDwordsInRegister : 0;
    array_ = s.selected.array(identity_.type, margin + width_, 4 / identity_.size());
    lanes_ = array_.from(margin);
    if (!s.are_all_lanes_active)
      out_.emit_unmasked(width_, Opcode::mov, lanes_.as_unsigned(), {identity_.as_unsigned()});
    out_.emit(Opcode::mov, lanes_, {s[operation.operands[0]]});
  }

  View reduce() {
    for (uint32_t half = width_ / 2; half > 1; half /= 2) combine(half, lanes_, lanes_, lanes_.from(half));
    const View result = s_.selected.scalar(lanes_.type);
    combine(1, result, lanes_.from(0, 0), lanes_.from(1, 0));
    return result;
  }

  View inclusive_scan() {
    scan(width_);
    return to_vector(lanes_);
  }

  View exclusive_scan() {
    const View shifted = array_.from(kDwordsInRegister - 1);
    out_.emit(Opcode::mov, shifted.from(0, 0).as_unsigned(), {identity_.as_unsigned()});
    scan(width_);
    return to_vector(shifted);
  }

  View reduce_clusters(uint32_t size) {
    scan(size);
    if (size == 2)
      out_.emit_unmasked(width_ / 2, Opcode::mov, lanes_.from(0, 2).as_unsigned(), {lanes_.from(1, 2).as_unsigned()});
    if (size <= 2) return to_vector(lanes_);
    const View result = s_.selected.vector(lanes_.type);
    for (uint32_t first = 0; first < width_; first += size) {
      const View total = lanes_.from(first + size - 1, 0);
      out_.emit(Opcode::mov, result.from(first).as_unsigned(), {total.as_unsigned()}).run_for_lanes(first, size);
    }
    return result;
  }

 private:
  void combine(uint32_t size, View result, View a, View b) {
    out_.emit_unmasked(size, combiner_.opcode, result, {a, b}).control.condition = combiner_.condition;
  }

  // Computes an inclusive scan within each group of `limit` lanes, by Sklansky's method. Each round doubles the length
  // of the runs that are finished, by combining the last lane of a run's first half into every lane of its second half.
  void scan(uint32_t limit) {
    for (uint32_t half = 1; half < limit; half *= 2) {
      const uint32_t runs = width_ / (2 * half);
      // One instruction can do a lane of every run, or every lane of one run. A result's stride is at most 4.
      if (2 * half * lanes_.stride <= 4) {
        for (uint32_t lane = half; lane < 2 * half; ++lane) {
          const View result = lanes_.from(lane, 2 * half);
          combine(runs, result, result, lanes_.from(half - 1, 2 * half));
        }
      } else {
        for (uint32_t first = half; first < width_; first += 2 * half)
          combine(half, lanes_.from(first), lanes_.from(first), lanes_.from(first - 1, 0));
      }
    }
  }

  View to_vector(View source) {
    const View result = s_.selected.vector(source.type);
    out_.emit(Opcode::mov, result.as_unsigned(), {source.as_unsigned()});
    return result;
  }

  Selection& s_;
  Emitter& out_;
  uint32_t width_;
  Combiner combiner_{};
  View identity_;
  View array_;
  View lanes_;
};

}  // namespace

View select_combination(Selection& s, const Operation& operation) {
  Combination combination(s, operation);
  if (operation.op == Op::inclusive_scan) return combination.inclusive_scan();
  if (operation.op == Op::exclusive_scan) return combination.exclusive_scan();
  const bool has_clusters = operation.op == Op::reduce_cluster && operation.attributes.index < s.out.width();
  return has_clusters ? combination.reduce_clusters(operation.attributes.index) : combination.reduce();
}

}  // namespace lanewise::xe
