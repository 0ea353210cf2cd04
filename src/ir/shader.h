#pragma once

#include "ir/module.h"
#include "ir/reflection.h"

namespace lanewise {

// What a front end gives.
struct Shader {
  Module module;
  Reflection reflection;
};

}  // namespace lanewise
