#pragma once

#include "ir/module.h"
#include "ir/reflection.h"

namespace lanewise {

// A shader is what a front end produces.
struct Shader {
  Module module;
  Reflection reflection;
};

}  // namespace lanewise
