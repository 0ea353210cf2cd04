// Declares the functions that translate the IR to LLVM IR. Each family of instructions has its own source file.
#pragma once

#include "analysis/uses.h"
#include "target/cpu/schedule.h"
#include "target/cpu/values.h"

namespace lanewise::cpu {

// Adds the entry point to `code`, and returns the bytes of scratch memory that it needs.
uint64_t emit_kernel(llvm::Module& code, const Module& module, const Plan& plan);

// Bundles the analyses and the state that are needed to emit one function as LLVM IR.
struct Emitter {
  const Module& module;
  const Function& function;
  const Uniformity& uniformity;
  const Uses& uses;
  Gang& gang;
  Values& values;
  Schedule* schedule;  // null in a pure function
  std::span<llvm::Function* const> callees;
};

// Emits the function's body, and defines its results in the emitter's values.
void emit_body(const Emitter& emitter);
// Emits any instruction other than control flow.
void emit_instruction(const Emitter& emitter, const Instruction& instruction);
void emit_arithmetic(const Emitter& emitter, const Instruction& instruction);
void emit_atomic(const Emitter& emitter, const Instruction& instruction);
void emit_cross_lane(const Emitter& emitter, const Instruction& instruction);
void emit_print(const Emitter& emitter, const Instruction& print);
void emit_trace(const Emitter& emitter, const Instruction& trace);
// Calls the host's print function once, with a pointer to the operands.
void call_print(const Emitter& emitter, uint32_t message, Code operands);

// Describes one arithmetic operation, on scalars or on vectors of any length. `source` is the first operand's type.
struct Operation {
  Op op = Op::iadd;
  Type result = Type::i32;
  Type source = Type::i32;
  bool exact = false;
};
Code compute(Gang& gang, const Operation& operation, llvm::ArrayRef<Code> operands);

// Combines the active lanes within each cluster of a gang.
class Combiner {
 public:
  Combiner(Gang& gang, Op op, Type type, uint32_t cluster) : gang_(gang), op_(op), type_(type), cluster_(cluster) {}

  Code combine(Code a, Code b) const { return compute(gang_, {op_, type_, type_, true}, {a, b}); }
  // Returns a vector with one element for each cluster.
  Code reduce(Code vector) const;
  Code inclusive_scan(Code vector) const;
  Code exclusive_scan(Code vector) const { return shifted(inclusive_scan(vector), 1); }

 private:
  Code identity() const;
  Code shifted(Code vector, uint32_t distance) const;

  Gang& gang_;
  Op op_;
  Type type_;
  uint32_t cluster_;
};

}  // namespace lanewise::cpu
