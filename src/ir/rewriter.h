#pragma once

#include <functional>

#include "ir/builder.h"
#include "ir/module.h"

namespace lanewise {

// Copies a function into a Builder. A pass overrides visit() to emit something else for some instructions.
// On the way, constants fold, an `if` on a constant becomes its taken arm, and unreachable code is dropped.
class Rewriter {
 public:
  // Builds a new function with the same signature.
  explicit Rewriter(const Function& source);
  // Adds to a function that is being built; the caller binds the parameters.
  Rewriter(const Function& source, Builder& out);
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;
  virtual ~Rewriter() = default;

  Function run();

  // Returns the new function's counterpart of a value in the source function.
  Value map(Value value);
  template <class Values>
  std::vector<Value> map_all(const Values& values) {
    std::vector<Value> mapped;
    mapped.reserve(values.size());
    for (const Value value : values) mapped.push_back(map(value));
    return mapped;
  }
  void bind(Value old_value, Value new_value) { values_[old_value] = new_value; }
  template <class Values>
  void bind_all(ValueRange old_values, const Values& new_values) {
    for (size_t i = 0; i < old_values.size(); ++i) bind(old_values[i], new_values[i]);
  }

  // Replaces a construct by the contents of one of its regions. A block is put around them only if a nested break needs
  // one.
  void splice(const Instruction& construct, Region region);

 protected:
  virtual void visit(const Instruction& instruction) { copy(instruction); }
  virtual Value map_variable(uint32_t variable) { return out_.address(variable); }

  void visit_region(Region region);
  // Copies the instruction unchanged. If it is a construct, its contents go through visit().
  void copy(const Instruction& instruction);
  // Begins a construct like `construct`, but with these operands and result types.
  const Instruction& open_like(const Instruction& construct, std::span<const Value> operands,
                               std::span<const Type> results);
  // Makes breaks to `old_construct` leave `new_construct`.
  void redirect(const Instruction& old_construct, const Instruction& new_construct) {
    constructs_[old_construct.position] = &new_construct;
  }
  const Instruction& target_of(const Instruction& jump) const { return *constructs_[jump.target]; }

  const Function& source() const { return source_; }
  Builder& out() { return out_; }

 private:
  void copy_construct(const Instruction& construct);

  const Function& source_;
  std::optional<Builder> own_builder_;
  Builder& out_;
  ValueMap<Value> values_;
  std::vector<const Instruction*> constructs_;
  std::vector<Value> operands_;  // reused, to avoid an allocation for each instruction
};

// An Expander is a Rewriter in which a construct's result or a loop's parameter, called a receiver, may become several
// values.
class Expander : public Rewriter {
 public:
  using Rewriter::Rewriter;

 protected:
  virtual std::vector<Type> part_types(Value receiver) = 0;
  // Returns the values to pass to `receiver` in place of `incoming`.
  virtual std::vector<Value> parts_of(Value incoming, Value receiver) = 0;
  virtual void bind_parts(Value receiver, ValueRange parts) = 0;
  // Handles each instruction other than a construct, a break or a `continue`. It also handles a break that returns from
  // the function, because a function's results are never split.
  virtual void visit_operation(const Instruction& instruction) = 0;

 private:
  void visit(const Instruction& instruction) final;
  std::vector<Value> expand(std::span<const Value> incoming, ValueRange receivers);
  void receive(ValueRange receivers, ValueRange parts);
};

// Runs a Rewriter, constructed from each function and `arguments`, over a module.
template <std::derived_from<Rewriter> Pass, class... Arguments>
void rewrite_functions(Module& module, Arguments&... arguments) {
  for (Function& function : module.functions) function = Pass(function, arguments...).run();
}

// A Replacement returns a new value for an instruction's result, or nothing to keep the instruction. `operands` are
// already values of the new function.
using Replacement =
    std::function<std::optional<Value>(Builder& out, const Instruction& instruction, std::span<const Value> operands)>;

// Offers `replace` each instruction that has one result and holds no region.
Function replace_values(const Function& function, const Replacement& replace);
void replace_values(Module& module, const Replacement& replace);

}  // namespace lanewise
