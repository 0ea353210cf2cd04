#include "ir/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/bits.h"
#include "support/error.h"

namespace lanewise {
namespace {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

Bits reversed(Bits bits, unsigned width) {
  Bits result = 0;
  for (unsigned i = 0; i < width; ++i) result |= (bits >> i & 1) << (width - 1 - i);
  return result;
}

Bits dot_product(Op op, Bits a, Bits b) {
  const auto byte = [op](size_t operand, Bits word) {
    return has_signed_bytes(op, operand) ? static_cast<Bits>(sign_extend(word & 0xff, 8)) : word & 0xff;
  };
  Bits sum = 0;
  for (unsigned bit = 0; bit < 32; bit += 8) sum += byte(0, a >> bit) * byte(1, b >> bit);
  return sum;
}

// Bits above the result's width are left for the caller to clear.
Bits evaluate_integer(Op op, Type type, Bits a, Bits b) {
  const unsigned width = bit_width(type);
  const int64_t signed_a = sign_extend(a, width);
  const int64_t signed_b = sign_extend(b, width);
  const Bits divisor = b == 0 ? 1 : b;
  const int64_t signed_divisor = b == 0 || (signed_b == -1 && a == sign_bit(type)) ? 1 : signed_b;
  const Bits shift = b & (width - 1);
  switch (op) {
    case Op::iadd: return a + b;
    case Op::isub: return a - b;
    case Op::imul: return a * b;
    case Op::umul_high: return static_cast<Bits>(Uint128{a} * b >> width);
    case Op::smul_high: return static_cast<Bits>(Int128{signed_a} * signed_b >> width);
    case Op::udiv: return a / divisor;
    case Op::urem: return a % divisor;
    case Op::sdiv: return static_cast<Bits>(signed_a / signed_divisor);
    case Op::srem: return static_cast<Bits>(signed_a % signed_divisor);
    case Op::umin: return std::min(a, b);
    case Op::umax: return std::max(a, b);
    case Op::smin: return signed_a < signed_b ? a : b;
    case Op::smax: return signed_a < signed_b ? b : a;
    case Op::iabs: return signed_a < 0 ? -a : a;
    case Op::iand: return a & b;
    case Op::ior: return a | b;
    case Op::ixor: return a ^ b;
    case Op::shl: return a << shift;
    case Op::lshr: return a >> shift;
    case Op::ashr: return static_cast<Bits>(signed_a >> shift);
    case Op::bit_count: return static_cast<Bits>(std::popcount(a));
    case Op::bit_reverse: return reversed(a, width);
    case Op::leading_zeros: return width - static_cast<Bits>(std::bit_width(a));
    case Op::trailing_zeros: return std::min(trailing_zeros(a), width);
    case Op::udot4:
    case Op::sdot4:
    case Op::sudot4: return dot_product(op, a, b);
    case Op::ieq: return Bits{a == b};
    case Op::ine: return Bits{a != b};
    case Op::ult: return Bits{a < b};
    case Op::ule: return Bits{a <= b};
    case Op::slt: return Bits{signed_a < signed_b};
    case Op::sle: return Bits{signed_a <= signed_b};
    case Op::zext:
    case Op::itrunc: return a;
    case Op::sext: return static_cast<Bits>(signed_a);
    default: internal_error("{} is not integer arithmetic", name_of(op));
  }
}

// Computes in doubles, and the caller rounds the result to `type`. A double has over twice the digits of an f32, so
// rounding twice gives the same result as rounding once. The exception is fma, so an f32 fma is computed as a float.
double evaluate_float(Op op, Type type, double a, double b, double c) {
  switch (op) {
    case Op::fadd: return a + b;
    case Op::fsub: return a - b;
    case Op::fmul: return a * b;
    case Op::fmul_zero: return a == 0 || b == 0 ? 0 : a * b;
    case Op::fdiv: return a / b;
    case Op::fma:
      if (type == Type::f32) return std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
      return std::fma(a, b, c);
    case Op::fmin: return std::isnan(a) || b < a ? b : a;
    case Op::fmax: return std::isnan(a) || b > a ? b : a;
    case Op::floor: return std::floor(a);
    case Op::ceil: return std::ceil(a);
    case Op::trunc: return std::trunc(a);
    case Op::round_even: return std::nearbyint(a);
    case Op::sqrt: return std::sqrt(a);
    case Op::reciprocal: return 1 / a;
    case Op::rsqrt: return 1 / std::sqrt(a);
    case Op::exp2: return std::exp2(a);
    case Op::log2: return std::log2(a);
    case Op::sin: return std::sin(a);
    case Op::cos: return std::cos(a);
    case Op::fconvert: return a;
    default: internal_error("{} is not float arithmetic", name_of(op));
  }
}

template <class Integer>
Bits integer_to_float(Type type, Integer number) {
  // An f32 is converted directly, because converting a 64-bit integer to a double first would round it twice.
  return from_double(type, type == Type::f32 ? static_cast<float>(number) : static_cast<double>(number));
}

Bits float_to_unsigned(Type type, double number) {
  if (std::isnan(number) || number <= 0) return 0;
  return number >= std::ldexp(1.0, static_cast<int>(bit_width(type))) ? ~Bits{0} : static_cast<Bits>(number);
}

Bits float_to_signed(Type type, double number) {
  const auto limit = static_cast<double>(sign_bit(type));
  if (std::isnan(number)) return 0;
  if (number >= limit) return sign_bit(type) - 1;
  return static_cast<Bits>(static_cast<int64_t>(std::max(number, -limit)));
}

Bits evaluate_on_floats(Op op, Type result, Type source, const std::array<Bits, 3>& operands) {
  const double a = to_double(source, operands[0]);
  const double b = to_double(source, operands[1]);
  switch (op) {
    case Op::fneg: return operands[0] ^ sign_bit(source);
    case Op::fabs: return operands[0] & ~sign_bit(source);
    case Op::feq: return Bits{a == b};
    case Op::fne: return Bits{a != b};
    case Op::flt: return Bits{a < b};
    case Op::fle: return Bits{a <= b};
    case Op::f_to_u: return float_to_unsigned(result, a);
    case Op::f_to_s: return float_to_signed(result, a);
    default: return from_double(result, evaluate_float(op, source, a, b, to_double(source, operands[2])));
  }
}

}  // namespace

Bits evaluate(Op op, Type result, Type source, const std::array<Bits, 3>& operands) {
  const auto [a, b, c] = operands;
  switch (op) {
    case Op::select: return a != 0 ? b : c;
    case Op::bitcast: return a;
    case Op::advance: return a + b;
    case Op::u_to_f: return integer_to_float(result, a);
    case Op::s_to_f: return integer_to_float(result, sign_extend(a, bit_width(source)));
    default:
      return (is_float(source) ? evaluate_on_floats(op, result, source, operands)
                               : evaluate_integer(op, source, a, b)) &
             low_bits(bit_width(result));
  }
}

std::optional<Bits> identity_of(Op op, Type type) {
  const std::array types = {type, type};
  if (!info(op).signature.accepts(types, std::span(types).first(1))) return std::nullopt;
  switch (op) {
    case Op::iadd:
    case Op::ior:
    case Op::ixor:
    case Op::umax:
    case Op::fadd: return 0;
    case Op::imul: return 1;
    case Op::iand:
    case Op::umin: return low_bits(bit_width(type));
    case Op::smin: return sign_bit(type) - 1;
    case Op::smax: return sign_bit(type);
    case Op::fmul: return from_double(type, 1);
    case Op::fmin: return from_double(type, kInfinity);
    case Op::fmax: return from_double(type, -kInfinity);
    default: return std::nullopt;
  }
}

}  // namespace lanewise
