// Before: pointers are advanced, selected and passed around loops.
// After: that arithmetic is on 64-bit offsets. The base of an access is the pointer that it came from, advanced at most
// once, and not at all if the distance is a constant that the access's own offset can hold. A generic access to a known
// variable or buffer is in that object's space. Pointers with the same base are compared by their offsets.

#include <algorithm>

#include "analysis/joins.h"
#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

// Finds each pointer's origin, which is the earliest pointer from which it only ever differs by an offset.
class Origins {
 public:
  explicit Origins(const Function& function) : function_(function), origins_(function), has_several_(function, false) {
    for (const Value value : ValueRange(0, function.value_count())) origins_[value] = value;
    while (!sweep()) {
    }
  }

  Value operator[](Value pointer) const { return origins_[pointer]; }

 private:
  // Goes through the function once, assuming that each loop parameter has the same origin in every iteration unless it
  // is already known not to. Returns false if that assumption failed, in which case another sweep is needed.
  bool sweep() {
    std::vector<const Instruction*> open;
    bool has_held = true;
    for (const Instruction& instruction : function_.all_in(function_.root().contents())) {
      for (; !open.empty() && open.back()->end <= instruction.position; open.pop_back()) close(*open.back());
      if (has(instruction.op, Property::construct)) open.push_back(&instruction);
      if (instruction.op == Op::advance) origins_[instruction.result()] = origins_[instruction.operands[0]];
      if (instruction.op == Op::select && function_.type(instruction.result()) == Type::ptr) {
        merge(instruction.result(), instruction.operands.subspan(1), instruction);
      }
      for (size_t i = 0; i < instruction.parameters.size(); ++i) {
        const Value parameter = instruction.parameters[i];
        origins_[parameter] = has_several_[parameter] ? parameter : origins_[instruction.operands[i]];
      }
      if (instruction.op == Op::continue_) has_held &= repeats_origins(instruction);
    }
    return has_held;
  }

  bool repeats_origins(const Instruction& jump) {
    bool repeats = true;
    for (size_t i = 0; i < jump.operands.size(); ++i) {
      const Value parameter = function_[jump.parent].parameters[i];
      if (function_.type(parameter) != Type::ptr || has_several_[parameter]) continue;
      has_several_[parameter] = origins_[jump.operands[i]] != origins_[parameter];
      repeats &= !has_several_[parameter];
    }
    return repeats;
  }

  void close(const Instruction& construct) {
    for (const Value result : construct.results) {
      if (function_.type(result) == Type::ptr) merge(result, incoming_values(function_, result), construct);
    }
  }

  void merge(Value result, std::span<const Value> incoming, const Instruction& where) {
    const Value first = incoming.empty() ? result : origins_[incoming[0]];
    const bool agree = std::ranges::all_of(incoming, [&](Value pointer) { return origins_[pointer] == first; });
    origins_[result] = agree && function_.is_in_scope(first, where.position) ? first : result;
  }

  const Function& function_;
  ValueMap<Value> origins_;
  ValueMap<bool> has_several_;
};

class PointerSplitter final : public Expander {
 public:
  PointerSplitter(const Function& source, const Module& module)
      : Expander(source), module_(module), origins_(source), addresses_(source) {}

 protected:
  std::vector<Type> part_types(Value receiver) override {
    if (!is_pointer(receiver)) return {source().type(receiver)};
    return origins_[receiver] == receiver ? std::vector{Type::ptr, Type::i64} : std::vector{Type::i64};
  }

  std::vector<Value> parts_of(Value incoming, Value receiver) override {
    if (!is_pointer(receiver)) return {map(incoming)};
    const auto [base, offset] = address_of(incoming);
    return origins_[receiver] == receiver ? std::vector{base, offset} : std::vector{offset};
  }

  void bind_parts(Value receiver, ValueRange parts) override {
    if (!is_pointer(receiver)) {
      bind(receiver, parts[0]);
    } else if (origins_[receiver] == receiver) {
      addresses_[receiver] = {parts[0], parts[1]};
    } else {
      addresses_[receiver] = {address_of(origins_[receiver]).base, parts[0]};
    }
  }

  void visit_operation(const Instruction& instruction) override {
    const std::span<const Value> operands = instruction.operands;
    if (instruction.op == Op::advance) {
      addresses_[instruction.result()] = advanced(operands[0], map(operands[1]));
    } else if (instruction.op == Op::select && is_pointer(instruction.result())) {
      const Address yes = address_of(operands[1]);
      const Address no = address_of(operands[2]);
      const auto choose = [&](Value a, Value b) {
        return a == b ? a : out().emit(Op::select, {map(operands[0]), a, b});
      };
      addresses_[instruction.result()] = {choose(yes.base, no.base), choose(yes.offset, no.offset)};
    } else if (has(instruction.op, Property::access)) {
      visit_access(instruction);
    } else if (const std::optional<Value> answer = answer_from_addresses(instruction)) {
      bind(instruction.result(), *answer);
    } else {
      for (const Value operand : operands) join(operand);
      copy(instruction);
    }
  }

 private:
  // Holds the two parts into which a pointer is split.
  struct Address {
    Value base;
    Value offset;
  };

  bool is_pointer(Value value) const { return source().type(value) == Type::ptr; }
  bool is_zero(Value value) { return out().function().constant(value) == 0; }

  Address address_of(Value pointer) {
    const std::optional<Address> known = addresses_[pointer];
    return known ? *known : Address{map(pointer), out().constant(Type::i64, 0)};
  }

  Address advanced(Value pointer, Value distance) {
    const auto [base, offset] = address_of(pointer);
    if (is_zero(offset)) return {base, distance};
    return {base, is_zero(distance) ? offset : out().emit(Op::iadd, {offset, distance})};
  }

  // Makes a split pointer one value again, for a use that is about to be emitted.
  void join(Value value) {
    if (const std::optional<Address> address = addresses_[value]) {
      bind(value, is_zero(address->offset) ? address->base : out().emit(Op::advance, {address->base, address->offset}));
    }
  }

  std::optional<Space> space_of(Value base) {
    if (const std::optional<uint32_t> variable = out().function().variable(base))
      return module_.variables[*variable].space;
    return out().function().producer(base, Op::buffer) != nullptr ? std::optional(Space::buffer) : std::nullopt;
  }

  std::vector<Value> base_and_offset(const Instruction& access) {
    const Address start = address_of(access.base());
    if (is_zero(start.offset)) return {start.base, map(access.offset())};
    const Value distance = advanced(access.base(), out().convert(Op::sext, map(access.offset()), Type::i64)).offset;
    if (out().function().constant(distance).value_or(kMaxBufferBytes) < kMaxBufferBytes)
      return {start.base, out().convert(Op::itrunc, distance, Type::i32)};
    return {out().emit(Op::advance, {start.base, distance}), out().i32(0)};
  }

  void visit_access(const Instruction& access) {
    const Value base = address_of(access.base()).base;
    std::vector<Value> operands = base_and_offset(access);
    for (const Value stored : access.data()) {
      join(stored);
      operands.push_back(map(stored));
    }
    Attributes attributes = access.attributes;
    // An access to a known variable takes that variable's space, even if the pointer was cast to a different one. A
    // generic access takes the space of its base, if that is known.
    const bool is_known = attributes.space == Space::generic || out().function().variable(base);
    if (is_known) attributes.space = space_of(base).value_or(Space::generic);
    const bool is_refused = attributes.space == Space::private_
                                ? has(access.op, Property::atomic)
                                : attributes.space == Space::constant && access.has_effects();
    if (is_refused) attributes.space = Space::generic;
    attributes.is_volatile &= attributes.space != Space::private_;
    bind_all(access.results, out().append(access.op, operands, source().types(access.results), attributes));
  }

  std::optional<Address> as_address(Value integer) {
    const Instruction* cast = source().producer(integer, Op::bitcast);
    if (cast == nullptr || !is_pointer(cast->operands[0])) return std::nullopt;
    return address_of(cast->operands[0]);
  }

  std::optional<Value> answer_from_addresses(const Instruction& instruction) {
    const Op op = instruction.op;
    if (op == Op::points_into) {
      const std::optional<Space> space = space_of(address_of(instruction.operands[0]).base);
      return space ? out().boolean(*space == static_cast<Space>(instruction.attributes.index)) : std::optional<Value>();
    }
    const bool tests_equality = op == Op::ieq || op == Op::ine;
    if (!tests_equality && op != Op::ult && op != Op::ule && op != Op::isub) return std::nullopt;
    const std::optional<Address> left = as_address(instruction.operands[0]);
    const std::optional<Address> right = as_address(instruction.operands[1]);
    if (left && tests_equality && out().function().variable(left->base) && is_zero(map(instruction.operands[1]))) {
      return out().boolean(op == Op::ine);
    }
    if (!left || !right || left->base != right->base) return std::nullopt;
    const Op on_offsets = op == Op::ult ? Op::slt : (op == Op::ule ? Op::sle : op);
    return out().emit(on_offsets, {left->offset, right->offset});
  }

  const Module& module_;
  Origins origins_;
  ValueMap<std::optional<Address>> addresses_;  // of the pointers that have been split
};

}  // namespace

void split_pointers(Module& module, const Target& /*target*/) { rewrite_functions<PointerSplitter>(module, module); }

}  // namespace lanewise
