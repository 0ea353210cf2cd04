// The bounds checks and the sanitizer share this code for skipping a faulty access and reporting it.
#pragma once

#include "ir/rewriter.h"

namespace lanewise {

// Doubles each `%`, so that a path or a name prints unchanged when it is part of a printf format.
inline std::string escape_for_printf(std::string_view text) {
  std::string escaped;
  for (const char character : text) escaped.append(character == '%' ? 2 : 1, character);
  return escaped;
}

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

}  // namespace lanewise
