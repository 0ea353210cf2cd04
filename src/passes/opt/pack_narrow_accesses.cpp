// Before: anything.
// After: outside private memory, a load or store of 8- or 16-bit values that fill whole words moves 32-bit words
// instead. If the target needs words aligned, this is done only where the address is certain to be aligned.

#include <algorithm>

#include "analysis/uniformity.h"
#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

bool fills_words(const Function& function, const Instruction& access) {
  if ((access.op != Op::load && access.op != Op::store) || access.attributes.space == Space::private_) return false;
  const unsigned bits = bit_width(function.access_type(access));
  return (bits == 8 || bits == 16) && function.access_bytes(access) % 4 == 0;
}

class Packer final : public Rewriter {
 public:
  Packer(const Function& source, const Target& target) : Rewriter(source) {
    if (target.needs_aligned_words) uniformity_.emplace(source, target.subgroup_size, target.subgroup_size);
  }

 protected:
  void visit(const Instruction& instruction) override {
    if (!can_pack(instruction)) {
      copy(instruction);
    } else if (instruction.op == Op::load) {
      load(instruction);
    } else {
      store(instruction);
    }
  }

 private:
  bool can_pack(const Instruction& access) const {
    if (!fills_words(source(), access)) return false;
    if (!uniformity_) return true;
    const bool has_aligned_base =
        source().variable(access.base()) || source().producer(access.base(), Op::buffer) != nullptr;
    return has_aligned_base && uniformity_->pattern(access.offset()).within(1).alignment >= 2 &&
           access.attributes.displacement % 4 == 0;
  }

  void load(const Instruction& access) {
    const Type type = source().access_type(access);
    const std::vector types(source().access_bytes(access) / 4, Type::i32);
    const ValueRange words = out().append(Op::load, map_all(access.operands), types, access.attributes);
    unsigned bit = 0;
    for (const Value result : access.results) {
      bind(result,
           (Expr(out(), words[bit / 32]) >> (bit % 32)).resize_unsigned(integer_type(bit_width(type))).as(type));
      bit += bit_width(type);
    }
  }

  void store(const Instruction& access) {
    std::vector<Value> words;
    unsigned bit = 0;
    for (const Value value : access.data()) {
      if (bit % 32 == 0) words.push_back(out().i32(0));
      const Expr part = Expr(out(), map(value)).as_integer().resize_unsigned(Type::i32) << (bit % 32);
      words.back() = part | part.with(words.back());
      bit += bit_width(source().type(value));
    }
    out().store(map(access.base()), map(access.offset()), words, access.attributes);
  }

  std::optional<Uniformity> uniformity_;
};

}  // namespace

void pack_narrow_accesses(Module& module, const Target& target) {
  for (Function& function : module.functions) {
    if (std::ranges::any_of(function, [&](const Instruction& it) { return fills_words(function, it); }))
      function = Packer(function, target).run();
  }
}

}  // namespace lanewise
