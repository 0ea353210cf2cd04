#include "spirv/read/leaves.h"

#include "support/error.h"

namespace lanewise::spirv {

Expr pick(std::span<const Expr> leaves, Expr index) {
  if (leaves.empty()) fail("its operand is empty");
  Expr picked = leaves.back();
  for (auto i = static_cast<uint32_t>(leaves.size() - 1); i-- > 0;) picked = select(equal(index, i), leaves[i], picked);
  return picked;
}

Leaves reinterpret(const Leaves& leaves, Type type) {
  if (leaves.empty() || leaves[0].type() == Type::i1 || type == Type::i1) fail("it reinterprets what is not a number");
  const unsigned from = bit_width(leaves[0].type());
  const unsigned to = bit_width(type);
  if (leaves.size() * from % to != 0) fail("its operand and result have different sizes");
  Leaves results;
  for (size_t bit = 0; bit < leaves.size() * from; bit += to) {
    const Expr first = leaves[bit / from];
    if (from == to) {
      results.push_back(first.as(type));
      continue;
    }
    Expr bits = (first.as_integer() >> static_cast<unsigned>(bit % from)).resize_unsigned(integer_type(to));
    for (unsigned filled = from; filled < to; filled += from) {
      bits = bits | (leaves[(bit + filled) / from].as_integer().resize_unsigned(bits.type()) << filled);
    }
    results.push_back(bits.as(type));
  }
  return results;
}

Leaves convert_all(Leaves leaves, Type type) {
  for (Expr& leaf : leaves) leaf = leaf.convert(Op::fconvert, type);
  return leaves;
}

Expr dot(const Leaves& a, const Leaves& b) {
  if (a.size() != b.size() || a.empty()) fail("its operands' sizes do not fit together");
  Expr sum = a[0] * b[0];
  for (size_t i = 1; i < a.size(); ++i) sum = sum + (a[i] * b[i]);
  return sum;
}

Expr length(const Leaves& v) {
  if (v.size() == 1) return abs(v[0]);
  // The squares of small halves are subnormal, and keep only a few bits.
  if (!v.empty() && v[0].type() == Type::f16) return length(convert_all(v, Type::f32)).convert(Op::fconvert, Type::f16);
  return sqrt(dot(v, v));
}

}  // namespace lanewise::spirv
