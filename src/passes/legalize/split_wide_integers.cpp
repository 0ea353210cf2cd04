// Before: lower_wide_operations has run.
// After: an i64, a pointer or a double is two i32, in arithmetic, in constructs and in plain loads and stores. It is
// whole only where one operation takes or gives it whole:
//
//   - as an i64, in a select, a shuffle, a broadcast or an atomic;
//   - as a ptr, for the base of an access or for points_into, and from `buffer`, `push_constants` or a variable;
//   - in arithmetic on doubles, which is left as it is, except for fneg and fabs.
//
// Apart from bitcasts, only these forms convert between a whole value and its words. A part that is zero or constant
// may be folded away.
//
//   whole = ior (zext low), (shl (zext high), 32)       low = itrunc whole       high = itrunc (lshr whole, 32)

#include <algorithm>

#include "analysis/ranges.h"
#include "ir/rewriter.h"
#include "passes/legalize/word_pairs.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

bool is_wide(Type type) { return bit_width(type) == 64; }

// Returns whether the instruction has a 64-bit operand or result. The pointers to buffers and push constants, and the
// bases of accesses, do not count, because they stay whole. This lets most shaders skip the pass.
bool needs_splitting(const Function& function, const Instruction& instruction) {
  const auto is_wide_value = [&](Value value) { return is_wide(function.type(value)); };
  if (instruction.op == Op::buffer || instruction.op == Op::push_constants) return false;
  return std::ranges::any_of(instruction.results, is_wide_value) ||
         std::ranges::any_of(instruction.operands.subspan(has(instruction.op, Property::access) ? 1 : 0),
                             is_wide_value);
}

// Returns whether the operation only moves its 64 bits, so that their type does not matter.
bool only_moves(Op op) {
  return op == Op::select || (has(op, Property::convergent | Property::atomic) && !has(op, Property::combines));
}

// Each wide value becomes either a pair of words or one value of any 64-bit type. Each use converts it to the form that
// it needs.
class WideSplitter final : public Expander {
 public:
  WideSplitter(const Function& source, const Module& module, const Target& target)
      : Expander(source), ranges_(source, module.interface), pairs_(source), subgroup_size_(target.subgroup_size) {}

 protected:
  std::vector<Type> part_types(Value receiver) override {
    const Type type = source().type(receiver);
    return is_wide(type) ? std::vector{Type::i32, Type::i32} : std::vector{type};
  }

  std::vector<Value> parts_of(Value incoming, Value /*receiver*/) override {
    if (!is_wide(source().type(incoming))) return {map(incoming)};
    const auto [low, high] = pair_of(incoming);
    return {low, high};
  }

  void bind_parts(Value receiver, ValueRange parts) override {
    if (is_wide(source().type(receiver))) {
      pairs_[receiver] = {{out(), parts[0]}, {out(), parts[1]}};
    } else {
      bind(receiver, parts[0]);
    }
  }

  void visit_operation(const Instruction& instruction) override {
    const Op op = instruction.op;
    if (op == Op::load && is_wide(source().access_type(instruction))) {
      load(instruction);
    } else if (op == Op::store && is_wide(source().access_type(instruction))) {
      store(instruction);
    } else if (op == Op::bitcast && is_wide(source().type(instruction.result()))) {
      pairs_[instruction.result()] = pairs_[instruction.operands[0]];
      bind(instruction.result(), map(instruction.operands[0]));
    } else if (const std::optional<WordPair> pair = wide_result(instruction)) {
      pairs_[instruction.result()] = pair;
    } else if (const std::optional<Value> narrow = narrow_result(instruction)) {
      bind(instruction.result(), *narrow);
    } else {
      keep_whole(instruction);
    }
  }

 private:
  Expr mapped(Value value) { return {out(), map(value)}; }

  WordPair pair_of(Value value) {
    const std::optional<WordPair>& pair = pairs_[value];
    return pair ? *pair : WordPair::split(mapped(value));
  }

  Value whole_of(Value value, Type type) {
    const std::optional<WordPair>& pair = pairs_[value];
    return (pair ? pair->join() : mapped(value)).as(type);
  }

  WordPair sign_extended(Value value) {
    const Expr word = mapped(value).resize_signed(Type::i32);
    return ranges_.is_non_negative(value) ? WordPair::zero_extended(word) : WordPair::sign_extended(word);
  }

  std::optional<WordPair> wide_result(const Instruction& instruction) {
    if (instruction.results.size() != 1 || !is_wide(source().type(instruction.result()))) return std::nullopt;
    const Op op = instruction.op;
    const std::span<const Value> operands = instruction.operands;
    if (has(op, Property::modular) || op == Op::advance) {
      const WordPair left = pair_of(operands[0]);
      return combine(op == Op::advance ? Op::iadd : op, left, pair_of(operands[1]));
    }
    switch (op) {
      case Op::shl:
      case Op::lshr:
      case Op::ashr: return shift(op, pair_of(operands[0]), mapped(operands[1]));
      case Op::zext: return WordPair::zero_extended(mapped(operands[0]).resize_unsigned(Type::i32));
      case Op::sext: return sign_extended(operands[0]);
      case Op::fneg:
      case Op::fabs: {
        const auto [low, high] = pair_of(operands[0]);
        return WordPair{low, op == Op::fneg ? high ^ 0x80000000 : high & 0x7fffffff};
      }
      case Op::reduce:
      case Op::reduce_cluster:
      case Op::inclusive_scan:
      case Op::exclusive_scan:
        if (source().type(operands[0]) != Type::i64) return std::nullopt;
        return combine_across_lanes(op, instruction.attributes, pair_of(operands[0]), subgroup_size_);
      default: return std::nullopt;
    }
  }

  std::optional<Value> narrow_result(const Instruction& instruction) {
    const Op op = instruction.op;
    const bool compares = op >= Op::ieq && op <= Op::sle;
    if ((!compares && op != Op::itrunc) || !is_wide(source().type(instruction.operands[0]))) return std::nullopt;
    const WordPair first = pair_of(instruction.operands[0]);
    return compares ? compare(op, first, pair_of(instruction.operands[1]))
                    : first.low.resize_unsigned(source().type(instruction.result()));
  }

  void keep_whole(const Instruction& instruction) {
    const auto type_for = [&](Value value) {
      const Type type = source().type(value);
      return is_wide(type) && only_moves(instruction.op) ? Type::i64 : type;
    };
    std::vector<Value> operands;
    for (const Value operand : instruction.operands) {
      const bool is_base = operands.empty() && has(instruction.op, Property::access);
      operands.push_back(whole_of(operand, is_base ? Type::ptr : type_for(operand)));
    }
    if (instruction.op == Op::break_) {
      out().emit_break(target_of(instruction), operands);
      return;
    }
    std::vector<Type> results;
    for (const Value result : instruction.results) results.push_back(type_for(result));
    bind_all(instruction.results, out().append(instruction.op, operands, results, instruction.attributes));
  }

  Value offset_of_word(const Instruction& access, size_t word) {
    return word == 0 ? mapped(access.offset()) : mapped(access.offset()) + static_cast<double>(4 * word);
  }

  void load(const Instruction& access) {
    const Value base = whole_of(access.base(), Type::ptr);
    const size_t count = 2 * access.results.size();
    for (size_t first = 0; first < count; first += kMaxAccessValues) {
      const std::vector types(std::min<size_t>(count - first, kMaxAccessValues), Type::i32);
      const ValueRange words =
          out().append(Op::load, std::array{base, offset_of_word(access, first)}, types, access.attributes);
      for (size_t i = 0; i < words.size(); i += 2) bind_parts(access.results[(first + i) / 2], {index_of(words[i]), 2});
    }
  }

  void store(const Instruction& access) {
    const Value base = whole_of(access.base(), Type::ptr);
    std::vector<Value> words;
    for (const Value value : access.data()) std::ranges::copy(parts_of(value, value), std::back_inserter(words));
    for (size_t first = 0; first < words.size(); first += kMaxAccessValues) {
      const size_t count = std::min<size_t>(words.size() - first, kMaxAccessValues);
      out().store(base, offset_of_word(access, first), std::span(words).subspan(first, count), access.attributes);
    }
  }

  Ranges ranges_;
  ValueMap<std::optional<WordPair>> pairs_;
  uint32_t subgroup_size_;
};

}  // namespace

void split_wide_integers(Module& module, const Target& target) {
  for (Function& function : module.functions) {
    if (std::ranges::any_of(function, [&](const Instruction& it) { return needs_splitting(function, it); }))
      function = WideSplitter(function, module, target).run();
  }
}

}  // namespace lanewise
