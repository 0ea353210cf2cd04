#pragma once

#include <initializer_list>
#include <unordered_map>

#include "ir/function.h"

namespace lanewise {

// Writes a function from top to bottom. A construct is opened, filled and closed; each region must be terminated.
class Builder {
 public:
  Builder(std::string name, std::span<const Type> parameters, std::span<const Type> results);

  // Closes the function's body and returns the finished function.
  Function finish();
  const Function& function() const { return function_; }
  Type type(Value value) const { return function_.type(value); }

  // Sets the source location of the instructions that are added from now on.
  void set_location(const Location& location) { location_ = location; }
  const Location& location() const { return location_; }
  // While this is set, the overload of emit() that takes no result type marks float arithmetic as exact, which forbids
  // fusing it with other operations.
  void set_exact(bool exact) { exact_ = exact; }
  bool is_exact() const { return exact_; }

  Value constant(Type type, Bits bits);
  Value i32(uint32_t number) { return constant(Type::i32, number); }
  Value boolean(bool value) { return constant(Type::i1, value ? 1 : 0); }
  Value address(uint32_t variable);

  // Adds an instruction without folding it. It must not be a construct or a terminator.
  ValueRange append(Op op, std::span<const Value> operands, std::span<const Type> results,
                    const Attributes& attributes = {});
  // Adds an instruction with one result, or returns a constant if that is what it computes.
  Value emit(Op op, Type result, std::span<const Value> operands, const Attributes& attributes);
  // This short form of emit() takes the result's type from the opcode table.
  Value emit(Op op, std::initializer_list<Value> operands = {}, Attributes attributes = {});
  // Emits a conversion, or returns the value itself if it already has the type.
  Value convert(Op op, Value value, Type result);

  Value load(Type type, Value base, Value offset, const Attributes& attributes);
  void store(Value base, Value offset, std::span<const Value> values, const Attributes& attributes);

  const Instruction& begin_block(std::span<const Type> results = {});
  const Instruction& begin_if(Value condition, std::span<const Type> results = {});
  const Instruction& begin_loop(std::span<const Value> initial, std::span<const Type> results = {},
                                const Attributes& attributes = {});
  void begin_else();
  // Closes the innermost construct. An `if` with no else gets one that yields nothing.
  ValueRange end();

  void emit_break(const Instruction& construct, std::span<const Value> values = {});
  // Leaves the innermost construct, unless its region has ended already.
  void emit_yield(std::span<const Value> values = {});
  void emit_continue(std::span<const Value> values = {});
  void emit_unreachable();

  // Returns whether instructions may be added. They may not between a terminator and the end of its region.
  bool is_reachable() const { return reachable_; }
  const Instruction& innermost() const { return function_[open_.back()]; }

 private:
  Instruction& add(Op op, std::span<const Value> operands, std::span<const Type> results, const Attributes& attributes);
  Instruction& open(Op op, std::span<const Value> operands, std::span<const Type> results,
                    const Attributes& attributes = {});
  ValueRange add_values(std::span<const Type> types, ValueInfo::Kind kind, Position definition);
  Value intern(std::unordered_map<Bits, Value>& known, const ValueInfo& value);
  std::optional<Value> fold(Op op, Type result, std::span<const Value> operands);

  Function function_;
  std::vector<Position> open_;
  std::array<std::unordered_map<Bits, Value>, kTypeNames.size()> constants_;
  std::unordered_map<Bits, Value> addresses_;
  Location location_;
  size_t operand_count_ = 0;
  bool exact_ = false;
  bool reachable_ = true;
};

}  // namespace lanewise
