// Before: anything.
// After: outside private memory, a load or store of 8- or 16-bit values that fill whole words moves words.

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

class Packer final : public Rewriter {
 public:
  using Rewriter::Rewriter;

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
    if ((access.op != Op::load && access.op != Op::store) || access.attributes.space == Space::private_) return false;
    const unsigned bits = bit_width(source().access_type(access));
    return (bits == 8 || bits == 16) && source().access_bytes(access) % 4 == 0;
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
};

}  // namespace

void pack_narrow_accesses(Module& module, const Target& /*target*/) { rewrite_functions<Packer>(module); }

}  // namespace lanewise
