// The IR has only scalars, so a vector is a list of expressions. These are the basic operations on such lists.
#pragma once

#include <span>
#include <vector>

#include "ir/expression.h"

namespace lanewise {

using Exprs = std::vector<Expr>;

std::vector<Value> values_of(const Exprs& exprs);
Exprs exprs_of(Builder& out, ValueRange values);

// Returns the bits of a constant, and nothing for any other expression.
inline std::optional<Bits> known(Expr value) { return value.builder().function().constant(value); }

// Selects `values[index]`, or the last value if the index is out of range.
Expr choose(std::span<const Expr> values, Expr index);
// Regroups the same bits as values of another type. The first value is the least significant.
Exprs reinterpret(const Exprs& values, Type type);
// Converts each value to another width of float.
Exprs convert_all(Exprs values, Type type);
Expr dot(const Exprs& a, const Exprs& b);

}  // namespace lanewise
