#include "image/arithmetic.h"

#include "maths/floats.h"

namespace lanewise::image {

Expr rounded_product(Expr a, Expr b) {
  Builder& out = a.builder();
  const bool was_exact = out.is_exact();
  out.set_exact(true);
  const Expr product = a * b;
  out.set_exact(was_exact);
  return product;
}

Expr nearest_small_integer(Expr x) {
  const Expr shifter = x.number(maths::kShifter);
  return (x + shifter).as_integer() - shifter.as_integer();
}

}  // namespace lanewise::image
