// Before: widen_integers and fold have run, so a byte of a word is a shift followed by a mask or a sign extension.
// After: a sum of the four products of two words' bytes is one dot product, if the target has an instruction for it.
// The products stay, and are often dead.
//
// Such sums come from shaders that write a dot product out, and from SPIR-V's dot products of vectors of bytes.

#include <algorithm>

#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

// Describes a word that is read as four bytes.
struct PackedBytes {
  Value word;
  bool is_signed = false;

  bool operator==(const PackedBytes&) const = default;
};

// Identifies a value as one of the bytes that are packed in a word.
struct Byte {
  PackedBytes of;
  Bits index = 0;
};

// Treats `value` as `word >> 8 * index`, and finds the word and the index.
Byte low_byte_of(const Function& function, Value value, bool is_signed) {
  const Instruction* shift = function.producer(value, Op::lshr);
  const std::optional<Bits> count = shift != nullptr ? function.constant(shift->operands[1]) : std::nullopt;
  if (!count || *count % 8 != 0 || *count >= 32) return {{value, is_signed}, 0};
  return {{shift->operands[0], is_signed}, *count / 8};
}

std::optional<Byte> as_byte(const Function& function, Value value) {
  if (const Instruction* extension = function.producer(value, Op::sext)) {
    const Instruction* cut = function.producer(extension->operands[0], Op::itrunc);
    if (cut == nullptr || function.type(cut->result()) != Type::i8) return std::nullopt;
    return low_byte_of(function, cut->operands[0], true);
  }
  if (const Instruction* mask = function.producer(value, Op::iand);
      mask != nullptr && function.constant(mask->operands[1]) == 0xff)
    return low_byte_of(function, mask->operands[0], false);
  const Byte top = low_byte_of(function, value, false);
  return top.index == 3 ? std::optional(top) : std::nullopt;
}

// Checks that `product` multiplies byte `index` of two words. The first match sets `words`, and later ones must agree.
bool match(const Function& function, Value product, Bits index, std::optional<std::array<PackedBytes, 2>>& words) {
  const Instruction* multiply = function.producer(product, Op::imul);
  if (multiply == nullptr) return false;
  const std::optional<Byte> a = as_byte(function, multiply->operands[0]);
  const std::optional<Byte> b = as_byte(function, multiply->operands[1]);
  if (!a || !b || a->index != index || b->index != index) return false;
  if (!words) words = {a->of, b->of};
  return *words == std::array{a->of, b->of};
}

// Describes a dot product of the bytes of two words.
struct DotProduct {
  Op op;
  Value a;
  Value b;
};

std::optional<DotProduct> as_dot_product(const Function& function, const Instruction& it, const Target& target) {
  if (it.op != Op::iadd) return std::nullopt;
  std::optional<std::array<PackedBytes, 2>> words;
  Value sum = it.result();
  for (Bits index = 3; index > 0; --index) {
    const Instruction* partial = function.producer(sum, Op::iadd);
    if (partial == nullptr || !match(function, partial->operands[1], index, words)) return std::nullopt;
    sum = partial->operands[0];
  }
  if (!match(function, sum, 0, words) || !words) return std::nullopt;
  auto [a, b] = *words;
  if (b.is_signed && !a.is_signed) std::swap(a, b);
  const Op op = b.is_signed ? Op::sdot4 : (a.is_signed ? Op::sudot4 : Op::udot4);
  const bool has_words =
      info(op).signature.accepts(function.types(std::array{a.word, b.word}), function.types(it.results));
  if (!has_words || std::ranges::count(target.dot_products, op) == 0) return std::nullopt;
  return DotProduct{op, a.word, b.word};
}

class DotProductFormer final : public Rewriter {
 public:
  DotProductFormer(const Function& source, const Target& target) : Rewriter(source), target_(target) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (const std::optional<DotProduct> found = as_dot_product(source(), instruction, target_)) {
      bind(instruction.result(), out().emit(found->op, {map(found->a), map(found->b)}));
    } else {
      copy(instruction);
    }
  }

 private:
  const Target& target_;
};

}  // namespace

void form_dot_products(Module& module, const Target& target) {
  for (Function& function : module.functions) {
    const auto is_found = [&](const Instruction& it) { return as_dot_product(function, it, target).has_value(); };
    if (std::ranges::any_of(function, is_found)) function = DotProductFormer(function, target).run();
  }
}

}  // namespace lanewise
