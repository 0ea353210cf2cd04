// Before: anything.
// After: algebraic identities are applied, constants stand on the right and move outwards through sums, and a constant
// added to an offset or an address is part of the displacement. A load from a fixed place in a constant variable is a
// constant. The float rules change no result, so they hold for exact instructions too.

#include <algorithm>
#include <bit>

#include "ir/evaluate.h"
#include "ir/rewriter.h"
#include "passes/passes.h"
#include "passes/private_accesses.h"
#include "support/bits.h"

namespace lanewise {
namespace {

// This limits the constant that is moved from an offset into the displacement. What remains of the offset may be
// negative, but stays far from overflowing 32 bits, even when the CPU back end multiplies it by the number of lanes
// that run together or computes it for an inactive lane. So a back end may sign-extend the offset, and add the
// displacement in 64 bits.
constexpr Bits kLargestFoldedDisplacement = 1 << 23;

// A candidate is an instruction that is about to be emitted. Its operands are in the new function.
struct Candidate {
  Op op;
  Type type;
  Value a{};
  Value b{};
  Value c{};
};

// Holds the parts of a value of the form `rest op constant`.
struct Split {
  Value rest;
  Bits constant;
};

using Simpler = std::optional<Value>;

class Folder final : public Rewriter {
 public:
  Folder(const Function& source, const Module& module) : Rewriter(source), module_(module) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (has(instruction.op, Property::access)) {
      visit_access(instruction);
    } else if (has(instruction.op, Property::arithmetic)) {
      std::vector<Value> operands = map_all(instruction.operands);
      bind(instruction.result(), make(instruction.op, source().type(instruction.result()), operands));
    } else {
      copy(instruction);
    }
  }

 private:
  const Function& built() { return out().function(); }
  std::optional<Bits> known(Value value) { return built().constant(value); }
  Value constant(const Candidate& like, Bits bits) { return out().constant(like.type, bits); }

  std::optional<Split> split(Value value, Op op) {
    const Instruction* producer = built().producer(value, op);
    const std::optional<Bits> right = producer != nullptr ? known(producer->operands[1]) : std::nullopt;
    return right ? std::optional(Split{producer->operands[0], *right}) : std::nullopt;
  }

  bool read_constant(const Instruction& load) {
    const std::optional<uint32_t> index = source().variable(load.base());
    if (load.op != Op::load || !index) return false;
    const Variable& variable = module_.variables[*index];
    std::optional<uint32_t> offset = fixed_offset(source(), load, variable);
    if (!offset || variable.space != Space::constant || !variable.references.empty()) return false;
    const Type type = source().access_type(load);
    for (const Value result : load.results) {
      bind(result, out().constant(type, variable.read(*offset, type)));
      *offset += byte_size(type);
    }
    return true;
  }

  void visit_access(const Instruction& access) {
    if (read_constant(access)) return;
    std::vector<Value> operands = map_all(access.operands);
    Attributes attributes = access.attributes;
    // Moves the value's constant term into the displacement if it fits, and returns the rest of the value.
    const auto displace = [&](Value value) -> Simpler {
      const std::optional<Split> sum = split(value, Op::iadd);
      if (!sum || std::max(sum->constant, sum->constant + attributes.displacement) > kLargestFoldedDisplacement)
        return std::nullopt;
      attributes.displacement += static_cast<uint32_t>(sum->constant);
      return sum->rest;
    };
    operands[1] = displace(operands[1]).value_or(operands[1]);
    if (const Instruction* advance = built().producer(operands[0], Op::advance)) {
      if (const Simpler rest = displace(advance->operands[1]))
        operands[0] = out().emit(Op::advance, {advance->operands[0], *rest});
    } else if (const Instruction* cast = built().producer(operands[0], Op::bitcast)) {
      if (const Simpler rest = displace(cast->operands[0])) operands[0] = out().convert(Op::bitcast, *rest, Type::ptr);
    }
    bind_all(access.results, out().append(access.op, operands, source().types(access.results), attributes));
  }

  Value make(Op op, Value a, Value b) {
    std::array operands = {a, b};
    return make(op, out().type(a), operands);
  }

  Value make(Op op, Type type, std::span<Value> operands) {
    if (has(op, Property::commutative) && known(operands[0])) std::swap(operands[0], operands[1]);
    if (!std::ranges::all_of(operands, [&](Value value) { return known(value).has_value(); })) {
      const Candidate candidate{op, type, operands[0], operands[operands.size() / 2], operands.back()};
      if (const Simpler simpler = simplify(candidate, operands.size())) return *simpler;
    }
    return out().emit(op, type, operands, {.exact = out().is_exact()});
  }

  Simpler simplify(const Candidate& it, size_t operand_count) {
    if (operand_count == 1) return simplify_unary(it);
    if (it.op == Op::select) return simplify_select(it);
    if (operand_count != 2) return std::nullopt;
    if (const std::optional<Bits> right = known(it.b)) {
      return is_float(out().type(it.a)) ? float_with_constant(it, *right) : integer_with_constant(it, *right);
    }
    if (it.a == it.b) return with_itself(it);
    return it.op == Op::iadd || it.op == Op::isub ? simplify_sum(it) : std::nullopt;
  }

  Simpler simplify_unary(const Candidate& it) {
    constexpr std::array<std::pair<Op, Op>, 4> kInverses = {
        {{Op::bitcast, Op::bitcast}, {Op::fneg, Op::fneg}, {Op::itrunc, Op::zext}, {Op::itrunc, Op::sext}}};
    for (const auto& [outer, inner] : kInverses) {
      const Instruction* producer = it.op == outer ? built().producer(it.a, inner) : nullptr;
      if (producer != nullptr && out().type(producer->operands[0]) == it.type) return producer->operands[0];
    }
    return it.op == Op::itrunc && it.type == Type::i32 ? half_of_pair(it.a) : std::nullopt;
  }

  // Finds the low word of `zext(low) | zext(high) << 32`, or of that value shifted right by 32.
  Simpler half_of_pair(Value value) {
    const std::optional<Split> shifted = split(value, Op::lshr);
    const bool is_high = shifted && shifted->constant == 32;
    const Instruction* pair = built().producer(is_high ? shifted->rest : value, Op::ior);
    const std::optional<Split> raised = pair != nullptr ? split(pair->operands[1], Op::shl) : std::nullopt;
    if (!raised || raised->constant != 32) return std::nullopt;
    const std::array halves = {built().producer(pair->operands[0], Op::zext), built().producer(raised->rest, Op::zext)};
    const auto is_word = [&](const Instruction* half) {
      return half != nullptr && out().type(half->operands[0]) == Type::i32;
    };
    return std::ranges::all_of(halves, is_word) ? halves[is_high ? 1 : 0]->operands[0] : Simpler();
  }

  Simpler simplify_select(const Candidate& it) {
    if (const std::optional<Bits> condition = known(it.a)) return *condition != 0 ? it.b : it.c;
    if (it.b == it.c) return it.b;
    if (const std::optional<Split> negation = split(it.a, Op::ixor)) {
      std::array swapped = {negation->rest, it.c, it.b};
      return make(Op::select, it.type, swapped);
    }
    if (it.type != Type::i1) return std::nullopt;
    if (known(it.c) == 0 || it.c == it.a) return make(Op::iand, it.a, it.b);
    if (known(it.b) == 1 || it.b == it.a) return make(Op::ior, it.a, it.c);
    return std::nullopt;
  }

  Simpler with_itself(const Candidate& it) {
    switch (it.op) {
      case Op::iand:
      case Op::ior:
      case Op::umin:
      case Op::umax:
      case Op::smin:
      case Op::smax: return it.a;
      case Op::isub:
      case Op::ixor:
      case Op::ine:
      case Op::ult:
      case Op::slt: return constant(it, 0);
      case Op::ieq:
      case Op::ule:
      case Op::sle: return constant(it, 1);
      default: return std::nullopt;
    }
  }

  Simpler simplify_sum(const Candidate& it) {
    if (const std::optional<Split> left = split(it.a, Op::iadd)) {
      return make(Op::iadd, make(it.op, left->rest, it.b), constant(it, left->constant));
    }
    if (const std::optional<Split> right = split(it.b, Op::iadd)) {
      return make(it.op, make(it.op, it.a, right->rest), constant(it, right->constant));
    }
    if (it.op != Op::iadd) return std::nullopt;
    if (const Simpler whole = rejoin(it.a, it.b)) return whole;
    if (const Instruction* inner = built().producer(it.a, Op::iadd)) {
      if (const Simpler whole = rejoin(inner->operands[1], it.b)) return make(Op::iadd, inner->operands[0], *whole);
    }
    return std::nullopt;
  }

  // (x & ~m) + (x & m) is x. This arises when an index is split into a row and a column and then put together again.
  Simpler rejoin(Value a, Value b) {
    const std::optional<Split> high = split(a, Op::iand);
    const std::optional<Split> low = split(b, Op::iand);
    if (!high || !low || high->rest != low->rest || (high->constant & low->constant) != 0) return std::nullopt;
    return make(Op::iand, high->rest, out().constant(out().type(a), high->constant | low->constant));
  }

  Simpler float_with_constant(const Candidate& it, Bits right) {
    const double number = to_double(out().type(it.b), right);
    if ((it.op == Op::fmul || it.op == Op::fdiv) && number == 1) return it.a;
    if ((it.op == Op::fsub && right == 0) || (it.op == Op::fadd && right == sign_bit(it.type))) return it.a;
    if (it.op == Op::fdiv) {
      const Bits reciprocal = from_double(it.type, 1 / number);
      const bool is_power_of_two = std::bit_cast<Bits>(number) << 12 == 0;
      if (is_power_of_two && to_double(it.type, reciprocal) * number == 1) {
        return make(Op::fmul, it.a, constant(it, reciprocal));
      }
    }
    return std::nullopt;
  }

  Simpler integer_with_constant(const Candidate& it, Bits right) {
    const Type type = out().type(it.a);
    const Bits ones = low_bits(bit_width(type));
    if (identity_of(it.op, type) == right) return it.a;
    if (const std::optional<Split> inner = identity_of(it.op, type) ? split(it.a, it.op) : std::nullopt) {
      return make(it.op, inner->rest, constant(it, evaluate(it.op, type, type, {inner->constant, right})));
    }
    switch (it.op) {
      case Op::isub: return make(Op::iadd, it.a, constant(it, -right));
      case Op::imul: return multiply(it, right);
      case Op::udiv:
        if (!std::has_single_bit(right)) return std::nullopt;
        return make(Op::lshr, it.a, out().i32(trailing_zeros(right)));
      case Op::urem: return std::has_single_bit(right) ? make(Op::iand, it.a, constant(it, right - 1)) : Simpler();
      case Op::udot4:
      case Op::sdot4:
      case Op::sudot4:
      case Op::iand: return right == 0 ? it.b : Simpler();
      case Op::ior: return right == ones ? it.b : Simpler();
      case Op::shl:
      case Op::lshr:
      case Op::ashr: return shift(it, static_cast<uint32_t>(right % bit_width(type)));
      case Op::advance: return right == 0 ? it.a : Simpler();
      case Op::ine: return right == 0 ? as_boolean(it.a) : std::nullopt;
      default: return std::nullopt;
    }
  }

  Simpler multiply(const Candidate& it, Bits factor) {
    if (factor == 0) return it.b;
    if (std::has_single_bit(factor)) return make(Op::shl, it.a, out().i32(trailing_zeros(factor)));
    return distribute(it, factor);
  }

  // Rewrites (x + c) * k as x * k + c * k. Accesses to neighbouring array elements then share the product x * k, and
  // differ only by a constant.
  Simpler distribute(const Candidate& it, Bits factor) {
    const std::optional<Split> sum = split(it.a, Op::iadd);
    if (!sum) return std::nullopt;
    return make(Op::iadd, make(it.op, sum->rest, it.b), constant(it, sum->constant * factor));
  }

  Simpler shift(const Candidate& it, uint32_t count) {
    if (count == 0) return it.a;
    const std::optional<Split> inner = split(it.a, it.op);
    if (inner && inner->constant + count < bit_width(it.type)) {
      return make(it.op, inner->rest, out().i32(static_cast<uint32_t>(inner->constant) + count));
    }
    if (it.op != Op::shl) return std::nullopt;
    const std::optional<Split> down = split(it.a, Op::lshr);
    if (down && down->constant == count) return make(Op::iand, down->rest, constant(it, ~low_bits(count)));
    return distribute(it, Bits{1} << count);
  }

  // Returns the boolean that an integer was extended from, if there is one.
  Simpler as_boolean(Value value) {
    if (out().type(value) == Type::i1) return value;
    const Instruction* widened = built().producer(value, Op::zext);
    if (widened != nullptr && out().type(widened->operands[0]) == Type::i1) return widened->operands[0];
    return std::nullopt;
  }

  const Module& module_;
};

}  // namespace

void fold(Module& module, const Target& /*target*/) { rewrite_functions<Folder>(module, module); }

}  // namespace lanewise
