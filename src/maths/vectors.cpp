#include "maths/vectors.h"

#include "support/error.h"

namespace lanewise {

std::vector<Value> values_of(const Exprs& exprs) { return {exprs.begin(), exprs.end()}; }

Exprs exprs_of(Builder& out, ValueRange values) {
  Exprs exprs;
  for (const Value value : values) exprs.emplace_back(out, value);
  return exprs;
}

Expr choose(std::span<const Expr> values, Expr index) {
  if (values.empty()) fail("its operand is empty");
  Expr chosen = values.back();
  for (auto i = static_cast<uint32_t>(values.size() - 1); i-- > 0;) chosen = select(equal(index, i), values[i], chosen);
  return chosen;
}

Exprs reinterpret(const Exprs& values, Type type) {
  if (values.empty() || values[0].type() == Type::i1 || type == Type::i1) fail("it reinterprets what is not a number");
  const unsigned from = bit_width(values[0].type());
  const unsigned to = bit_width(type);
  if (values.size() * from % to != 0) fail("its operand and result have different sizes");
  Exprs results;
  for (size_t bit = 0; bit < values.size() * from; bit += to) {
    const Expr first = values[bit / from];
    if (from == to) {
      results.push_back(first.as(type));
      continue;
    }
    Expr bits = (first.as_integer() >> static_cast<unsigned>(bit % from)).resize_unsigned(integer_type(to));
    for (unsigned filled = from; filled < to; filled += from) {
      bits = bits | (values[(bit + filled) / from].as_integer().resize_unsigned(bits.type()) << filled);
    }
    results.push_back(bits.as(type));
  }
  return results;
}

Exprs convert_all(Exprs values, Type type) {
  for (Expr& value : values) value = value.convert(Op::fconvert, type);
  return values;
}

Expr dot(const Exprs& a, const Exprs& b) {
  if (a.size() != b.size() || a.empty()) fail("its operands' sizes do not fit together");
  Expr sum = a[0] * b[0];
  for (size_t i = 1; i < a.size(); ++i) sum = sum + (a[i] * b[i]);
  return sum;
}

}  // namespace lanewise
