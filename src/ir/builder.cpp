#include "ir/builder.h"

#include "ir/evaluate.h"
#include "ir/limits.h"
#include "support/bits.h"
#include "support/error.h"

namespace lanewise {

Builder::Builder(std::string name, std::span<const Type> parameters, std::span<const Type> results) {
  function_.name_ = std::move(name);
  Instruction& root = open(Op::function, {}, results);
  root.parameters = add_values(parameters, ValueInfo::Kind::parameter, root.position);
}

Function Builder::finish() {
  end();
  return std::move(function_);
}

Value Builder::intern(std::unordered_map<Bits, Value>& known, const ValueInfo& value) {
  const auto [entry, is_new] = known.try_emplace(value.bits, Value{static_cast<uint32_t>(function_.values_.size())});
  if (is_new) function_.values_.push_back(value);
  return entry->second;
}

Value Builder::constant(Type type, Bits bits) {
  return intern(constants_[static_cast<size_t>(type)], {.type = type, .bits = bits & low_bits(bit_width(type))});
}

Value Builder::address(uint32_t variable) {
  return intern(addresses_, {.type = Type::ptr, .kind = ValueInfo::Kind::address, .bits = variable});
}

ValueRange Builder::add_values(std::span<const Type> types, ValueInfo::Kind kind, Position definition) {
  const ValueRange values(function_.values_.size(), types.size());
  for (const Type type : types) function_.values_.push_back({.type = type, .kind = kind, .definition = definition});
  return values;
}

Instruction& Builder::add(Op op, std::span<const Value> operands, std::span<const Type> results,
                          const Attributes& attributes) {
  if (!reachable_) internal_error("{} follows a terminator", name_of(op));
  const Position position = function_.size();
  operand_count_ += operands.size() + results.size();
  if (position >= kMaxInstructions || operand_count_ > kMaxOperands) {
    fail("function '{}' grows past the limit of {} instructions or {} operands", function_.name_, kMaxInstructions,
         kMaxOperands);
  }
  reachable_ = !has(op, Property::terminator);
  return function_.instructions_.emplace_back(Instruction{
      .op = op,
      .attributes = attributes,
      .location = location_,
      .operands = function_.operands_.copy(operands),
      .results = add_values(results, ValueInfo::Kind::result, position),
      .position = position,
      .parent = open_.empty() ? kNowhere : open_.back(),
      .end = position + 1,
      .else_begin = position + 1,
  });
}

ValueRange Builder::append(Op op, std::span<const Value> operands, std::span<const Type> results,
                           const Attributes& attributes) {
  return add(op, operands, results, attributes).results;
}

std::optional<Value> Builder::fold(Op op, Type result, std::span<const Value> operands) {
  std::array<Bits, 3> bits{};
  if (!has(op, Property::arithmetic) || operands.size() > bits.size()) return std::nullopt;
  std::array<Type, 3> types{};
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::optional<Bits> known = function_.constant(operands[i]);
    if (!known) return std::nullopt;
    bits[i] = *known;
    types[i] = type(operands[i]);
  }
  // An ill-typed instruction stays, for the validator to report.
  if (!info(op).signature.accepts(std::span(types).first(operands.size()), {&result, 1})) return std::nullopt;
  return constant(result, evaluate(op, result, types[0], bits));
}

Value Builder::emit(Op op, Type result, std::span<const Value> operands, const Attributes& attributes) {
  if (const std::optional<Value> folded = fold(op, result, operands)) return *folded;
  return append(op, operands, {&result, 1}, attributes)[0];
}

Value Builder::emit(Op op, std::initializer_list<Value> operands, Attributes attributes) {
  const Signature& signature = info(op).signature;
  if (!signature.result) internal_error("{} has no single result", name_of(op));
  const std::optional<size_t> like = signature.result_operand();
  const Type result = like ? type(std::data(operands)[*like]) : signature.result->fixed;
  attributes.exact = exact_ && is_float(result) && has(op, Property::arithmetic);
  return emit(op, result, operands, attributes);
}

Value Builder::convert(Op op, Value value, Type result) {
  return type(value) == result ? value : emit(op, result, {&value, 1}, {});
}

Value Builder::load(Type type, Value base, Value offset, const Attributes& attributes) {
  return emit(Op::load, type, std::array{base, offset}, attributes);
}

void Builder::store(Value base, Value offset, std::span<const Value> values, const Attributes& attributes) {
  std::vector<Value> operands = {base, offset};
  operands.insert(operands.end(), values.begin(), values.end());
  append(Op::store, operands, {}, attributes);
}

Instruction& Builder::open(Op op, std::span<const Value> operands, std::span<const Type> results,
                           const Attributes& attributes) {
  if (open_.size() >= kMaxNesting) fail("control flow nests deeper than the limit of {}", kMaxNesting);
  Instruction& construct = add(op, operands, results, attributes);
  construct.end = construct.else_begin = kNowhere;
  open_.push_back(construct.position);
  return construct;
}

const Instruction& Builder::begin_block(std::span<const Type> results) { return open(Op::block, {}, results); }

const Instruction& Builder::begin_if(Value condition, std::span<const Type> results) {
  return open(Op::if_, {&condition, 1}, results);
}

const Instruction& Builder::begin_loop(std::span<const Value> initial, std::span<const Type> results,
                                       const Attributes& attributes) {
  Instruction& loop = open(Op::loop, initial, results, attributes);
  loop.parameters = add_values(function_.types(initial), ValueInfo::Kind::parameter, loop.position);
  return loop;
}

void Builder::begin_else() {
  if (reachable_) internal_error("a region has no terminator");
  function_.instructions_[open_.back()].else_begin = function_.size();
  reachable_ = true;
}

ValueRange Builder::end() {
  Instruction& construct = function_.instructions_[open_.back()];
  if (construct.op == Op::if_ && construct.else_begin == kNowhere) {
    begin_else();
    emit_yield();
  }
  if (reachable_) internal_error("a region has no terminator");
  open_.pop_back();
  construct.end = function_.size();
  if (construct.op != Op::if_) construct.else_begin = construct.end;
  reachable_ = !open_.empty();
  if (reachable_ && construct.previous_break == kNowhere) emit_unreachable();
  return construct.results;
}

void Builder::emit_break(const Instruction& construct, std::span<const Value> values) {
  Instruction& jump = add(Op::break_, values, {}, {});
  jump.target = construct.position;
  jump.previous_break = std::exchange(function_.instructions_[construct.position].previous_break, jump.position);
}

void Builder::emit_yield(std::span<const Value> values) {
  if (reachable_) emit_break(innermost(), values);
}

void Builder::emit_continue(std::span<const Value> values) { add(Op::continue_, values, {}, {}); }

void Builder::emit_unreachable() { add(Op::unreachable, {}, {}, {}); }

}  // namespace lanewise
