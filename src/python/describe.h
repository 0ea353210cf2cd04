// Describes a shader's inputs to the Python package, which checks NumPy's arrays against them.
#pragma once

#include <nlohmann/json.hpp>

#include "ir/shader.h"

namespace lanewise::python {

// python/lanewise/_declarations.py reads the result.
nlohmann::json describe(const Shader& shader);

}  // namespace lanewise::python
