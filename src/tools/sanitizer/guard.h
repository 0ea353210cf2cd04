#pragma once

#include "ir/rewriter.h"

namespace lanewise::sanitizer {

// A rewriter that can make an instruction conditional.
class Guarder : public Rewriter {
 public:
  using Rewriter::Rewriter;

 protected:
  // `perform` emits the instruction. Where the condition is false, `otherwise` runs and the results are zeros.
  void guard(Value condition, const Instruction& instruction, const std::function<void()>& perform,
             const std::function<void()>& otherwise = {}) {
    const std::vector<Type> types = source().types(instruction.results);
    std::vector<Value> zeros;
    for (const Type type : types) zeros.push_back(out().constant(type, 0));
    out().begin_if(condition, types);
    perform();
    out().emit_yield(map_all(instruction.results));
    out().begin_else();
    if (otherwise) otherwise();
    out().emit_yield(zeros);
    bind_all(instruction.results, out().end());
  }
};

}  // namespace lanewise::sanitizer
