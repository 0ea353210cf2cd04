#include "image/arithmetic.h"

namespace lanewise::image {

Expr choose(std::span<const Expr> values, Expr index) {
  Expr chosen = values.back();
  for (auto i = static_cast<uint32_t>(values.size() - 1); i-- > 0;) chosen = select(equal(index, i), values[i], chosen);
  return chosen;
}

Expr rounded_product(Expr a, Expr b) {
  Builder& out = a.builder();
  const bool was_exact = out.is_exact();
  out.set_exact(true);
  const Expr product = a * b;
  out.set_exact(was_exact);
  return product;
}

// From 2^23 to 2^24 a float's last place is 1, so the sum has the rounded integer in its low bits.
Expr nearest_small_integer(Expr x) {
  const Expr shifter = x.number(0x1.8p23);
  return (x + shifter).as_integer() - shifter.as_integer();
}

}  // namespace lanewise::image
