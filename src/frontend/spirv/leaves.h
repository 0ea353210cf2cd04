// A value as the list of its scalars, and arithmetic on such lists.
#pragma once

#include <span>
#include <vector>

#include "ir/expression.h"

namespace lanewise::spirv {

using Leaves = std::vector<Expr>;

// The leaf with this index; the last if there is none.
Expr pick(std::span<const Expr> leaves, Expr index);
// The same bits as other leaves, the first being the least significant.
Leaves reinterpret(const Leaves& leaves, Type type);
// Between widths of floats.
Leaves convert_all(Leaves leaves, Type type);
Expr dot(const Leaves& a, const Leaves& b);
Expr length(const Leaves& v);

}  // namespace lanewise::spirv
