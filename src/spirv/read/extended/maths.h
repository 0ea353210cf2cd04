// OpenCL's functions where libclc misses the specification's bounds: it flushes subnormal floats in some, gives zeros
// the wrong sign in others, takes tgamma as exp(lgamma(x)), and needs a fused multiply-add in erfc of floats.
#pragma once

#include "spirv/read/extended/library.h"

namespace lanewise::spirv::maths {

using Function = std::function<Expr(Translator&, const Components&)>;

// Clamps to a magnitude. Unlike fmin and fmax, it lets a NaN through.
Expr limit(Expr x, double magnitude);

Function library(std::string_view name);
// For one that is x near 0.
Function odd(std::string_view name);

Expr exp(Translator& translator, const Components& c);
Expr exp2(Translator& translator, const Components& c);
Expr log(Translator& translator, const Components& c);
Expr log2(Translator& translator, const Components& c);
Expr sinpi(Translator& translator, const Components& c);
Expr cospi(Translator& translator, const Components& c);
Expr tanpi(Translator& translator, const Components& c);
// The second result has this type.
Leaves sincos(Translator& translator, const Leaves& operands, Type second);

// special_functions.cpp. These compute in doubles where the target has them, and otherwise in floats.
Expr erfc(Translator& translator, const Components& c);
Expr fmod(Translator& translator, const Components& c);
Expr lgamma(Translator& translator, const Components& c);
Expr remainder(Translator& translator, const Components& c);
Expr rootn(Translator& translator, const Components& c);
Expr tgamma(Translator& translator, const Components& c);
Leaves lgamma_r(Translator& translator, const Leaves& operands, Type second);
Leaves remquo(Translator& translator, const Leaves& operands, Type second);

}  // namespace lanewise::spirv::maths
