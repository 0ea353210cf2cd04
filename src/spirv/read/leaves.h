// A SPIR-V value is represented by the list of its scalars, which are called its leaves. This file has arithmetic on
// such lists.
#pragma once

#include <span>
#include <vector>

#include "ir/expression.h"

namespace lanewise::spirv {

using Leaves = std::vector<Expr>;

// Selects the leaf with this index, or the last leaf if the index is out of range.
Expr pick(std::span<const Expr> leaves, Expr index);
// Regroups the same bits as leaves of another type. The first leaf is the least significant.
Leaves reinterpret(const Leaves& leaves, Type type);
// Converts each leaf to another width of float.
Leaves convert_all(Leaves leaves, Type type);
Expr dot(const Leaves& a, const Leaves& b);
Expr length(const Leaves& v);

}  // namespace lanewise::spirv
