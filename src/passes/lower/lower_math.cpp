// Before: exp2, log2, sin and cos are instructions.
// After: they are polynomials. Subnormal results of exp2 and subnormal arguments of log2 count as 0, as Vulkan allows.
//
// The coefficients are minimax fits, weighted for the result's relative error.

#include <cmath>
#include <limits>
#include <numbers>

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

constexpr unsigned kMantissaBits = 23;
// Adding this to a whole number leaves that number in the low bits of the float.
constexpr double kShifter = 0x1.8p23;

// Clamps `x`. Unlike fmin and fmax, this lets a NaN through.
Expr limit(Expr x, double low, double high) {
  const Expr raised = select(x < low, low, x);
  return select(high < raised, high, raised);
}

Expr exp2_of(Expr x) {
  constexpr std::array kOnUnitInterval = {1.0,           0.693147044,   0.240229306,   0.0554852807,
                                          0.00967545143, 0.00124678479, 0.000216129092};
  const Expr limited = limit(x, -127, 128);
  const Expr whole = limited.apply(Op::floor);
  const Expr scale = ((whole + (kShifter + 127)).as_integer() << kMantissaBits).as(Type::f32);
  return polynomial(limited - whole, kOnUnitInterval) * scale;
}

Expr log2_of(Expr x) {
  // These approximate log2(1 + f) / f, for 1 + f between the square roots of 1/2 and 2.
  constexpr std::array kAroundOne = {1.44269504,   -0.721347352, 0.480898241,  -0.360696649, 0.288567407,
                                     -0.239617407, 0.204600647,  -0.191062747, 0.18617478,   -0.109949351};
  const Expr bits = x.as_integer();
  const Expr exponent = shift_right_signed(bits - x.number(std::numbers::sqrt2 / 2).as_integer(), kMantissaBits);
  const Expr f = (bits - (exponent << kMantissaBits)).as(Type::f32) - 1;
  const Expr normal = fma(f, polynomial(f, kAroundOne), exponent.convert(Op::s_to_f, Type::f32));
  const Expr low = select(x < 0, std::nan(""), x.number(-kInfinity));
  return select(x < std::numeric_limits<float>::min(), low, select(x < kInfinity, normal, x));
}

// Computes sin(x - turns * pi), negated if `parity` is odd.
Expr reduced_sine(Expr x, Expr turns, Expr parity) {
  // Products with the first parts are exact, so this needs no fused multiplication.
  constexpr std::array kPartsOfPi = {3.140625, 9.67502593994140625e-4, 1.509957990978376432e-7};
  constexpr std::array kOverSquares = {-0.166666601, 0.00833307878, -0.000198103513, 2.60710683e-06};
  Expr angle = x;
  for (const double part : kPartsOfPi) angle = fma(turns, x.number(-part), angle);
  const Expr square = angle * angle;
  const Expr sine = limit(fma(angle * square, polynomial(square, kOverSquares), angle), -1, 1);
  return (sine.as_integer() ^ ((parity + kShifter).as_integer() << 31U)).as(Type::f32);
}

Expr sin_of(Expr x) {
  const Expr turns = (x * std::numbers::inv_pi).apply(Op::round_even);
  return reduced_sine(x, turns, turns);
}

Expr cos_of(Expr x) {
  const Expr turns = (x * std::numbers::inv_pi).apply(Op::floor);
  return reduced_sine(x, turns + 0.5, turns + 1);
}

}  // namespace

void lower_math(Module& module, const Target& /*target*/) {
  replace_values(module, [](Builder& out, const Instruction& instruction, auto operands) -> std::optional<Value> {
    switch (instruction.op) {
      case Op::exp2: return exp2_of({out, operands[0]});
      case Op::log2: return log2_of({out, operands[0]});
      case Op::sin: return sin_of({out, operands[0]});
      case Op::cos: return cos_of({out, operands[0]});
      default: return std::nullopt;
    }
  });
}

}  // namespace lanewise
