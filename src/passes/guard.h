// What the bounds checks and the sanitizer share to skip an access and report it.
#pragma once

#include "ir/rewriter.h"

namespace lanewise {

// Keeps a path or a name from being read as conversions when it is part of a message's format.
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
