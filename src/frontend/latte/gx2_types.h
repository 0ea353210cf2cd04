// Decodes the GX2 type numbers that a header gives its variables and samplers.
#pragma once

#include "ir/reflection.h"

namespace lanewise::latte {

// Describes the type of a GX2 uniform or attribute as a scalar, a vector or a matrix.
struct VariableType {
  ScalarType scalar;
  uint32_t rows;
  uint32_t columns = 1;
};

// Returns nothing for doubles, and for numbers that GX2 does not define.
std::optional<VariableType> variable_type(uint32_t number);
ImageInfo texture_type(uint32_t number);

inline constexpr uint32_t kPlainTextureType = 1;

}  // namespace lanewise::latte
