// Before: anything.
// After: each dot product that the target has no instruction for is a sum of four products of bytes.
//
// This runs before the optimisations, so that they can share and hoist the bytes of a word that is used again.

#include <algorithm>

#include "ir/rewriter.h"
#include "maths/vectors.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

Exprs bytes_of(Expr word, bool is_signed) {
  Exprs bytes = reinterpret({word}, Type::i8);
  for (Expr& byte : bytes) byte = byte.convert(is_signed ? Op::sext : Op::zext, Type::i32);
  return bytes;
}

}  // namespace

void lower_dot_products(Module& module, const Target& target) {
  const auto is_lacking = [&](const Instruction& it) {
    return is_dot_product(it.op) && std::ranges::count(target.dot_products, it.op) == 0;
  };
  const auto lower = [&](Builder& out, const Instruction& instruction, auto operands) -> std::optional<Value> {
    if (!is_lacking(instruction)) return std::nullopt;
    const Exprs first = bytes_of({out, operands[0]}, has_signed_bytes(instruction.op, 0));
    return dot(first, bytes_of({out, operands[1]}, has_signed_bytes(instruction.op, 1)));
  };
  for (Function& function : module.functions) {
    if (std::ranges::any_of(function, is_lacking)) function = replace_values(function, lower);
  }
}

}  // namespace lanewise
