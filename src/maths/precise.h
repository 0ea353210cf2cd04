// These elementary functions of any float meet OpenCL's bounds. Most of OpenCL's functions are plain calls into libclc.
// The ones here are those where libclc misses the bounds: it flushes subnormal floats in some, gives zeros the wrong
// sign in others, takes tgamma as exp(lgamma(x)), and needs a fused multiply-add in erfc of floats.
#pragma once

#include <functional>

#include "maths/floats.h"
#include "maths/vectors.h"

namespace lanewise::maths::precise {

// Gives access to libclc. The front end provides it, because libclc is itself a SPIR-V module that must be read.
struct Library {
  // Emits a call on scalars, and returns its results. `second` is the type of a result that C gives through a pointer.
  std::function<Exprs(std::string_view name, const Exprs& operands, std::optional<Type> second)> emit_call;
  bool has_doubles = true;  // the target can compute in f64

  Expr call(std::string_view name, const Exprs& operands) const { return emit_call(name, operands, {})[0]; }
};

// Calls an odd function that is close to x near 0, such as sin, and keeps the sign of a zero.
Expr call_odd(const Library& library, std::string_view name, Expr x);

Expr exp(const Library& library, Expr x);
Expr exp2(const Library& library, Expr x);
Expr log(const Library& library, Expr x);
Expr log2(const Library& library, Expr x);
Expr sinpi(const Library& library, Expr x);
Expr cospi(const Library& library, Expr x);
Expr tanpi(const Library& library, Expr x);
Exprs sincos(const Library& library, Expr x);

// Clamps x to a magnitude. Unlike fmin and fmax, this lets a NaN through.
Expr limit(Expr x, double magnitude);

// These are in special_functions.cpp. They compute in doubles where the target has them, and otherwise in floats.
Expr erfc(const Library& library, Expr x);
Expr fmod(const Library& library, Expr x, Expr y);
Expr remainder(const Library& library, Expr x, Expr y);
Expr rootn(const Library& library, Expr x, Expr n);
Expr tgamma(const Library& library, Expr x);
// Each of these also returns an i32: the sign of gamma(x) for lgamma_r, and the quotient's low bits for remquo.
Exprs lgamma_r(const Library& library, Expr x);
Exprs remquo(const Library& library, Expr x, Expr y);

}  // namespace lanewise::maths::precise
