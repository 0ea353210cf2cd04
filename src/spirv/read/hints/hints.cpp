#include "spirv/read/hints/hints.h"

#include <algorithm>
#include <bit>

#include "spirv/common/hints.h"
#include "spirv/read/extended/extended.h"

namespace lanewise::spirv {

Expr marked(Expr value, Mark mark, Expr condition) {
  if (makes_undefined(mark) && known(condition) == 0) return value;
  return value.with(value.builder().emit(Op::mark, {value, condition}, {.index = static_cast<uint32_t>(mark)}));
}

Leaves add_hint(Translator& translator, Hint hint, const Leaves& operands, std::span<const Type> results) {
  return translator.append(Op::hint, operands, results, {.index = static_cast<uint32_t>(hint)});
}

void mark_as_undef(Translator& translator, Leaves& leaves) {
  // LLVM pads a vector of three components with an undefined fourth, and then stores all four.
  if (translator.context.is_kernel) return;
  for (Expr& leaf : leaves) {
    if (leaf.type() != Type::ptr) leaf = marked(leaf, Mark::undef, translator.boolean(true));
  }
}

void expect_alignment(Pointer& pointer, uint64_t bytes) {
  constexpr uint64_t kLargest = 128;  // No type needs more, and Attributes::alignment holds no more.
  pointer.checked_alignment = static_cast<uint8_t>(std::has_single_bit(bytes) ? std::min(bytes, kLargest) : 0);
}

void translate_hint(Translator& translator, const Words& words) {
  const auto integer = [&](size_t index) {
    const Expr operand = translator.scalar(words[kFirst + index]);
    if (!is_integer(operand.type())) fail("its operands must be integers");
    return operand;
  };
  if (words[3] == static_cast<uint32_t>(HintInstruction::subscript)) {
    const Expr index = integer(0);
    hint_subscript(translator, index, integer(1));
  } else if (words[3] == static_cast<uint32_t>(HintInstruction::broadcast_lane)) {
    add_hint(translator, Hint::broadcast_lane, {integer(0).resize_unsigned(Type::i32)});
  }
}

}  // namespace lanewise::spirv
